package io.surgepool.internal.diagnostics;

import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.worker.RunningTask;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Logs a period of overload in one partition: its start, a summary each minute, and its end. */
final class OverloadLogger {
    // Literals, so that there is no static initializer to fail on a full heap.
    private static final long END_DELAY_NANOS = 5_000_000_000L;
    private static final long SUMMARY_INTERVAL_NANOS = 60_000_000_000L;

    private final PartitionQueue partition;
    private final Executor reportExecutor;
    private boolean overloaded;
    private long startNanos;
    private long lastLogNanos;
    private long lastRejectionNanos;
    private int runningAtLastRejection;
    private long rejectedCountAtStart;
    private long lastRejectedCount;

    OverloadLogger(PartitionQueue partition, Executor reportExecutor) {
        this.partition = partition;
        this.reportExecutor = reportExecutor;
    }

    /** Returns whether work was rejected or shed since the last call. {@code running} is the whole pool's. */
    boolean update(List<RunningTask> running, long nowNanos) {
        long rejectedCount = partition.metrics.getRejectedOrShedCount();
        boolean rejecting = rejectedCount != lastRejectedCount && !partition.isClosed();
        if (rejecting) {
            lastRejectionNanos = nowNanos;
            runningAtLastRejection = running.size();
        }
        if (rejecting && !overloaded) {
            overloaded = true;
            startNanos = nowNanos;
            lastLogNanos = nowNanos;
            rejectedCountAtStart = lastRejectedCount;
            log(Level.WARNING, "is overloaded and has begun to reject work: " + describeLoad());
        } else if (overloaded && hasRecovered(running, nowNanos - lastRejectionNanos)) {
            overloaded = false;
            log(Level.INFO, "is no longer overloaded: " + describeRejections(rejectedCount));
        } else if (overloaded && nowNanos - lastLogNanos >= SUMMARY_INTERVAL_NANOS) {
            lastLogNanos = nowNanos;
            log(Level.WARNING, "is still overloaded: " + describeRejections(rejectedCount) + ", " + describeLoad());
        }
        lastRejectedCount = rejectedCount;
        return rejecting;
    }

    // During a hang, rejections also stop when clients pause. So most tasks of that time must have ended too.
    private boolean hasRecovered(List<RunningTask> running, long quietNanos) {
        long remainingCount = running.stream()
                .filter(task -> task.runningNanos() >= quietNanos)
                .count();
        return quietNanos >= END_DELAY_NANOS && (remainingCount == 0 || 2 * remainingCount < runningAtLastRejection);
    }

    boolean isOverloaded() {
        return overloaded;
    }

    private String describeLoad() {
        return partition.getRunningCount() + " running, " + partition.getWaitingCount() + " queued";
    }

    private String describeRejections(long rejectedCount) {
        long seconds = TimeUnit.NANOSECONDS.toSeconds(lastRejectionNanos - startNanos) + 1;
        return (rejectedCount - rejectedCountAtStart) + " rejected in " + seconds + " s";
    }

    private void log(Level level, String message) {
        reportExecutor.execute(() -> partition.logger.log(level, message, null));
    }
}
