package io.surgepool.monitor;

import java.time.Duration;

/**
 * What a pool or a partition was doing at one moment. A pool's figures include those of its partitions. Counts run
 * from the pool's start. The values are read one after another, so under load they need not add up exactly.
 *
 * @param name the pool's or partition's name
 * @param threads live threads; for a partition, those running its tasks
 * @param busyThreads threads running a task
 * @param largestThreads the most that {@code threads} has been
 * @param maxThreads the most tasks that may run at once
 * @param stuckThreads threads whose task has passed {@code stuckThreshold}
 * @param queued tasks and requests waiting for a thread
 * @param oldestQueued how long the first of those has waited, or zero
 * @param completed tasks that ran to an end, failed ones included
 * @param failed tasks that threw
 * @param rejected tasks rejected at submission, and requests rejected for a limit or at shutdown
 * @param shed tasks and requests removed from the queue after {@code maxQueueWait}
 * @param threadsStarted threads that the pool has started
 * @param failedThreadStarts threads that the pool could not start
 * @param queueWait how long the tasks that started in the last minute had waited
 * @param runTime how long the tasks that ended in the last minute ran
 * @param oldestRunning how long the oldest running task has run, or zero
 * @param requests the HTTP requests of this pool or partition alone, and their routes
 */
public record Statistics(
        String name,
        int threads,
        int busyThreads,
        int largestThreads,
        int maxThreads,
        int stuckThreads,
        int queued,
        Duration oldestQueued,
        long completed,
        long failed,
        long rejected,
        long shed,
        long threadsStarted,
        long failedThreadStarts,
        Timing queueWait,
        Timing runTime,
        Duration oldestRunning,
        RequestStatistics requests) {}
