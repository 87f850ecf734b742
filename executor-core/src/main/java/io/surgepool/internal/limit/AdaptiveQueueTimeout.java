package io.surgepool.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * The timeout of one queue. It is {@code maxQueueWait}, so a burst that clears within that time loses nothing. A backlog
 * that lasts longer is a standing queue, and the timeout falls to 5%. It is restored when nothing has waited for half of
 * {@code maxQueueWait}; workers that finish together leave shorter gaps.
 *
 * <p>One thread at a time calls {@link #update}. Any thread may call the other methods.
 */
public final class AdaptiveQueueTimeout {
    /** The value of {@code maxWaitNanos}, and the timeout, when {@code maxQueueWait} is off. */
    public static final long OFF = Long.MAX_VALUE;

    private static final int STANDING_DIVISOR = 20;
    private static final long MIN_STANDING_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private volatile boolean standing;
    private volatile boolean backlogged;
    private volatile long lastBacklogNanos;
    private long backlogStartNanos;

    /** Records the queue's state. {@code oldestArrivalNanos} is read only if {@code hasBacklog}. */
    public void update(boolean hasBacklog, long oldestArrivalNanos, long maxWaitNanos, long nowNanos) {
        if (hasBacklog && !backlogged) {
            backlogStartNanos = oldestArrivalNanos;
        }
        boolean staysStanding = standing && nowNanos - lastBacklogNanos < maxWaitNanos / 2;
        standing =
                maxWaitNanos != OFF && (staysStanding || (hasBacklog && nowNanos - backlogStartNanos > maxWaitNanos));
        backlogged = hasBacklog;
        if (hasBacklog) {
            lastBacklogNanos = nowNanos;
        }
    }

    /** Records that the queue was empty between two updates, so that separate bursts are not one backlog. */
    public void recordEmptyQueue() {
        backlogged = false;
    }

    /** Records a timeout between two updates, which extends a standing queue. */
    public void recordTimeout(long nowNanos) {
        lastBacklogNanos = nowNanos;
    }

    public boolean isBacklogged() {
        return backlogged;
    }

    public boolean isStanding() {
        return standing;
    }

    public long getTimeoutNanos(long maxWaitNanos) {
        return standing && maxWaitNanos != OFF ? computeStandingTimeoutNanos(maxWaitNanos) : maxWaitNanos;
    }

    public static long computeStandingTimeoutNanos(long maxWaitNanos) {
        return Math.max(maxWaitNanos / STANDING_DIVISOR, Math.min(maxWaitNanos, MIN_STANDING_TIMEOUT_NANOS));
    }
}
