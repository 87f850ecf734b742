package io.surgepool.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ThrowingRunnable;

/** Polls a condition until it holds or {@link #TIMEOUT} expires. */
final class Waits {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private Waits() {}

    static void waitUntil(Callable<Boolean> condition) {
        waitUntilAsserted(() -> assertThat(condition.call()).isTrue());
    }

    static void waitUntilAsserted(ThrowingRunnable assertions) {
        await().dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(10))
                .atMost(TIMEOUT)
                .untilAsserted(assertions);
    }
}
