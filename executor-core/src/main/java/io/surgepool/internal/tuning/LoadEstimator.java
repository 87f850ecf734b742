package io.surgepool.internal.tuning;

import java.util.concurrent.atomic.AtomicLong;

/** Estimates the interval between task completions and the mean run time, over the last 250 µs or more. */
final class LoadEstimator {
    /** The run time while no task completes. */
    static final long UNKNOWN = Long.MAX_VALUE;

    private static final long UPDATE_INTERVAL_NANOS = 250_000;

    private final LoadSource source;
    private final int cores;
    private final AtomicLong lastUpdateNanos;
    private volatile long lastFinishedCount;
    private volatile long lastTotalRunNanos;
    volatile long completionIntervalNanos = UNKNOWN;
    volatile long meanRunNanos = UNKNOWN;

    LoadEstimator(LoadSource source, int cores, long nowNanos) {
        this.source = source;
        this.cores = cores;
        this.lastUpdateNanos = new AtomicLong(nowNanos);
    }

    /** Returns false, and changes nothing, if the last update is recent. */
    boolean tryUpdate(long nowNanos) {
        long lastNanos = lastUpdateNanos.get();
        long elapsedNanos = nowNanos - lastNanos;
        if (elapsedNanos < UPDATE_INTERVAL_NANOS || !lastUpdateNanos.compareAndSet(lastNanos, nowNanos)) {
            return false;
        }
        long finishedCount = source.getFinishedCount();
        long totalRunNanos = source.getTotalRunNanos();
        long taskCount = finishedCount - lastFinishedCount;
        completionIntervalNanos = taskCount > 0 ? elapsedNanos / taskCount : UNKNOWN;
        if (taskCount > 0) {
            meanRunNanos = (totalRunNanos - lastTotalRunNanos) / taskCount;
        } else if (source.getRunningCount() > 4 * cores) {
            // Fewer workers that complete nothing may only be waiting for a core.
            meanRunNanos = UNKNOWN;
        }
        lastFinishedCount = finishedCount;
        lastTotalRunNanos = totalRunNanos;
        return true;
    }

    /** Returns whether tasks complete in less time than a wake-up takes. */
    boolean areTasksShort() {
        return meanRunNanos < 2_000;
    }
}
