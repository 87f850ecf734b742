package io.surgepool.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * Chooses between FIFO and LIFO for one queue. The clients' timeout is estimated as the mean wait at which they
 * disconnect. The order is LIFO while a large share of the requests that wait that long are disconnected. A request
 * that has waited well beyond that estimate has a client with a longer timeout, and gets every second admission.
 *
 * <p>Not thread-safe.
 */
public final class QueueOrderPolicy {
    private static final double MIN_DISCONNECT_COUNT = 8;
    private static final double MIN_DISCONNECTS_PER_WAITING_REQUEST = 0.1;
    private static final double MIN_DISCONNECTS_PER_LATE_ADMISSION = 0.5;
    private static final double STARVATION_FACTOR = 2;
    private static final long MIN_DECAY_NANOS = TimeUnit.SECONDS.toNanos(2);

    // Both counts decay exponentially.
    private double disconnectCount;
    private double lateAdmissionCount;
    private double clientTimeoutNanos;
    private long lastDecayNanos;
    private boolean lastAdmissionWasLate;

    /** Records an admission if {@code connected}, or else a disconnect. */
    public void record(boolean connected, long waitNanos, long nowNanos) {
        decayCounts(nowNanos);
        if (connected) {
            lastAdmissionWasLate = disconnectCount > 0 && waitNanos >= clientTimeoutNanos;
            lateAdmissionCount += lastAdmissionWasLate ? 1 : 0;
        } else {
            disconnectCount++;
            clientTimeoutNanos += (waitNanos - clientTimeoutNanos) / disconnectCount;
        }
    }

    public boolean isLifo(int waitingCount, long nowNanos) {
        decayCounts(nowNanos);
        return disconnectCount >= MIN_DISCONNECT_COUNT
                && disconnectCount >= MIN_DISCONNECTS_PER_WAITING_REQUEST * waitingCount
                && disconnectCount >= MIN_DISCONNECTS_PER_LATE_ADMISSION * lateAdmissionCount;
    }

    public double getClientTimeoutNanos() {
        return clientTimeoutNanos;
    }

    /** Returns whether the next admission goes to the newest request, and not to the oldest. */
    public boolean shouldAdmitNewest(int waitingCount, long oldestWaitNanos, long nowNanos) {
        return isLifo(waitingCount, nowNanos)
                && (lastAdmissionWasLate || oldestWaitNanos < STARVATION_FACTOR * clientTimeoutNanos);
    }

    private void decayCounts(long nowNanos) {
        if (disconnectCount == 0) {
            lastDecayNanos = nowNanos;
        } else if (nowNanos - lastDecayNanos > 0) {
            double factor = Math.exp(
                    (double) (lastDecayNanos - nowNanos) / Math.max((double) MIN_DECAY_NANOS, 2 * clientTimeoutNanos));
            disconnectCount *= factor;
            lateAdmissionCount *= factor;
            lastDecayNanos = nowNanos;
        }
    }
}
