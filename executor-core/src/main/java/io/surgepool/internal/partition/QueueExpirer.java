package io.surgepool.internal.partition;

import io.surgepool.internal.limit.AdaptiveQueueTimeout;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import java.util.concurrent.TimeUnit;

/**
 * Sheds tasks that have exceeded their partition's {@link AdaptiveQueueTimeout}. The maintenance loop sweeps each
 * queue, and a worker checks the task that it takes. Both first take the task from its slot, so a task is shed at most
 * once and is never both shed and run.
 */
public record QueueExpirer(PartitionScheduler scheduler) {
    private static final long MIN_SWEEP_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_SWEEP_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Sheds a task that a worker has taken, if it has expired and may be shed. Does not throw. */
    public boolean tryShed(PartitionQueue partition, Runnable task, long waitNanos, long nowNanos) {
        if (waitNanos <= partition.timeout.getTimeoutNanos(partition.getMaxWaitNanos())
                || !partition.expiryHandler.shouldShed(task, false)) {
            return false;
        }
        shed(partition, task, waitNanos, nowNanos);
        return true;
    }

    /** Sheds the expired tasks in the queue, and returns the delay until the next sweep. One thread calls this. */
    public long sweep(PartitionQueue partition, long nowNanos) {
        AdaptiveQueueTimeout timeout = partition.timeout;
        long maxWaitNanos = partition.getMaxWaitNanos();
        boolean enabled = maxWaitNanos != AdaptiveQueueTimeout.OFF;
        long backlogNanos =
                enabled && scheduler.hasBacklog(partition) ? partition.tasks.getOldestWaitNanos(nowNanos) : -1;
        timeout.update(backlogNanos >= 0, nowNanos - backlogNanos, maxWaitNanos, nowNanos);
        if (!enabled) {
            return Long.MAX_VALUE;
        }
        long timeoutNanos = timeout.getTimeoutNanos(maxWaitNanos);
        long delayNanos = timeout.isBacklogged() || timeout.isStanding()
                ? AdaptiveQueueTimeout.computeStandingTimeoutNanos(maxWaitNanos) / 4
                : Math.min(maxWaitNanos, MAX_SWEEP_DELAY_NANOS);
        ChunkedTaskQueue.Cursor cursor = partition.expiryCursor;
        for (Runnable task = cursor.next(); task != null; task = cursor.next()) {
            long waitNanos = nowNanos - cursor.getEnqueueTimeNanos();
            if (waitNanos <= timeoutNanos) {
                cursor.stepBack();
                delayNanos = Math.min(delayNanos, timeoutNanos - waitNanos);
                break;
            }
            if (partition.expiryHandler.shouldShed(task, true)
                    && cursor.getEntry(task).take()) {
                shed(partition, task, waitNanos, nowNanos);
            }
        }
        return Math.max(delayNanos, MIN_SWEEP_DELAY_NANOS);
    }

    private void shed(PartitionQueue partition, Runnable task, long waitNanos, long nowNanos) {
        partition.timeout.recordTimeout(nowNanos);
        try {
            partition.metrics.shedCount.increment();
        } catch (OutOfMemoryError | LinkageError _) {
            // Only the count is lost.
        }
        partition.expiryHandler.handleShedTask(task, partition.name, waitNanos);
        scheduler.recordRemoval(partition);
    }
}
