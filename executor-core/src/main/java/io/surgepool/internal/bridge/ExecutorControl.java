package io.surgepool.internal.bridge;

import java.util.concurrent.ExecutorService;

/** The operations on one pool or partition that only a server adapter needs. */
public interface ExecutorControl {
    /** Returns the control of a {@code SurgeExecutor}. The parameter's type keeps this package below that class. */
    static ExecutorControl of(ExecutorService executor) {
        return ExecutorAccess.getControl(executor);
    }

    /** Includes the source's requests in this executor's statistics, logs and thread reports. */
    void setRequestSource(RequestSource source);

    /** Returns whether this executor runs all the tasks that it may, or every thread is busy and no other can start. */
    boolean isSaturated();

    /** Returns the most tasks that can run at once: {@code maxThreads}, less what other partitions reserve. */
    int getMaxConcurrency();

    /** Returns how long the first task in this executor's own queue has waited, or 0 if it is empty. */
    long getOldestQueueWaitNanos();

    /** Calls the listener after each change of the pool's settings or partitions, on the changing thread. */
    void addConfigurationListener(Runnable listener);

    /** Adds one request's queue wait to the statistics. Any thread may call this. */
    void recordQueueWait(long waitNanos);

    /** Adds one request's run time to the statistics. Any thread may call this. */
    void recordRunTime(long runNanos);

    /** Tells the overload log that {@link RequestSource#getRejectedCount} has changed. */
    void signalRejection();
}
