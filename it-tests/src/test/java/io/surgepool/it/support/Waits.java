package io.surgepool.it.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Polls a condition until it holds or {@link #TIMEOUT} expires. */
public final class Waits {
    /** Sufficient on a busy machine. Only a failing test waits this long. */
    public static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("it.timeoutSeconds", 60));

    private static final ConditionFactory POLLING = Awaitility.await()
            .dontCatchUncaughtExceptions()
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(5))
            .atMost(TIMEOUT);

    private Waits() {}

    public static void waitUntil(Callable<Boolean> condition) {
        POLLING.until(condition);
    }

    /** Like {@link #waitUntil}, but a timeout reports the last assertion failure. */
    public static void waitUntilAsserted(ThrowingRunnable assertions) {
        POLLING.untilAsserted(assertions);
    }
}
