package io.surgepool.bench.server;

/**
 * The outcome of one attempt.
 *
 * @param sendLagMillis how late the client was in starting it
 * @param latencyMillis from its scheduled time to its end
 * @param status the HTTP status, or {@link #NO_RESPONSE}
 * @param retryCount how many earlier attempts the request had
 */
public record RequestResult(Arrival arrival, double sendLagMillis, double latencyMillis, int status, int retryCount) {
    /** The connection failed, or the client timed out. */
    public static final int NO_RESPONSE = 0;

    public double getEndSeconds() {
        return arrival.seconds() + latencyMillis / 1000;
    }

    public boolean isServed() {
        return status == 200;
    }

    public boolean isRejected() {
        return status == 429 || status == 503;
    }
}
