package io.surgepool.tomcat.internal.shutdown;

import io.surgepool.config.Setting;
import io.surgepool.tomcat.internal.support.ShutdownLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Drains several pools together: all stop accepting at once, and then each has its own {@code drainTimeout}. */
public final class Drain {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final long OVERFLOW_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private Drain() {}

    /** Keeps serving for the longest {@code shutdownDelay}, at its current value, of the pools not yet draining. */
    public static void awaitShutdownDelay(List<PoolDrain> pools) {
        long startNanos = System.nanoTime();
        if (getShutdownDelay(pools).isPositive()) {
            ShutdownLog.info("Surgepool keeps serving for shutdownDelay="
                    + Setting.SHUTDOWN_DELAY.format(getShutdownDelay(pools)) + " before it drains");
            waitUntil(() ->
                    System.nanoTime() - startNanos >= getShutdownDelay(pools).toNanos());
        }
    }

    private static Duration getShutdownDelay(List<PoolDrain> pools) {
        return pools.stream()
                .map(PoolDrain::getShutdownDelay)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Returns whether the pools are known to have no work left. */
    public static boolean run(List<PoolDrain> pools) {
        pools.forEach(PoolDrain::begin);
        List<PoolDrain> unfinished = new ArrayList<>(pools);
        waitUntil(() -> {
            unfinished.removeIf(PoolDrain::tryFinish);
            return unfinished.isEmpty();
        });
        unfinished.forEach(pool -> pool.cutOff("was interrupted in its drain"));

        // Tomcat pauses its connectors next, which closes a request that is still being parsed.
        long startNanos = System.nanoTime();
        waitUntil(() -> pools.stream().noneMatch(PoolDrain::hasOverflowTasks)
                || System.nanoTime() - startNanos >= OVERFLOW_TIMEOUT_NANOS);
        return pools.stream().allMatch(PoolDrain::isIdle);
    }

    /** An interrupt ends the wait, and stays set. */
    private static void waitUntil(BooleanSupplier condition) {
        try {
            while (!condition.getAsBoolean()) {
                Thread.sleep(POLL_INTERVAL);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
