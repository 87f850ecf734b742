package io.surgepool.internal.partition;

/** The user's callbacks for a task that has exceeded the queue timeout. Neither method throws. */
public interface ExpiryHandler {
    /** {@code stillQueued} is false if a worker has taken the task and will run it unless it is shed. */
    boolean shouldShed(Runnable queued, boolean stillQueued);

    void handleShedTask(Runnable queued, String partitionName, long waitNanos);
}
