package io.surgepool.internal.tuning;

/** What the heuristics read from a pool. */
public interface LoadSource {
    boolean hasStartableTask();

    int getRunningCount();

    /** Returns how many threads the queued and running tasks could use. */
    long getDemand();

    long getFinishedCount();

    long getTotalRunNanos();

    /** Returns how long the oldest queued task has waited, or -1 if none is queued. */
    long getOldestWaitNanos(long nowNanos);

    boolean hasQueueTimeout();

    boolean isTerminated();
}
