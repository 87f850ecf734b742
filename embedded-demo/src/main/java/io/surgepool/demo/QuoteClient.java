package io.surgepool.demo;

import java.time.Duration;

/** Simulates the client of a remote service, with no read timeout: a call blocks for as long as the service hangs. */
final class QuoteClient {
    private static final Duration RESPONSE_TIME = Duration.ofMillis(100);

    private boolean hung;

    void fetchQuote() throws InterruptedException {
        synchronized (this) {
            while (hung) {
                wait();
            }
        }
        Thread.sleep(RESPONSE_TIME);
    }

    synchronized void setHung(boolean hung) {
        this.hung = hung;
        notifyAll();
    }
}
