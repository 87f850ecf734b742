package io.surgepool.internal.tuning;

import io.surgepool.internal.util.Ticker;

/**
 * Lets a worker poll the queue for a short time before it parks. A spin that finds a task earns shared credit and one
 * that does not loses it. Without credit no worker spins, so a low task rate costs no CPU time. A spin never yields,
 * because a thread that yields can lose its core for a time slice.
 */
final class SpinPolicy {
    private static final long SPIN_NANOS = 15_000;

    /** After longer tasks, a wake-up costs less than the core that a spinner would occupy. */
    private static final long MAX_RUN_NANOS = 8_000;

    private static final int MAX_POLLS = 4_096;
    private static final int POLLS_PER_CLOCK_READ = 16;
    private static final long WAKEUP_NANOS = 10_000;
    private static final int MAX_CREDIT = 8;
    private static final int MISS_PENALTY = 2;

    private final LoadSource source;
    private final LoadEstimator load;
    private final Ticker ticker;
    private final int cores;
    private volatile int credit;

    SpinPolicy(LoadSource source, LoadEstimator load, Ticker ticker, int cores) {
        this.source = source;
        this.load = load;
        this.ticker = ticker;
        this.cores = cores;
    }

    boolean maySpin() {
        return cores > 1 && credit > 0 && load.meanRunNanos < MAX_RUN_NANOS;
    }

    /** Returns whether a task can start. */
    boolean spin() {
        return recordOutcome(pollForTask());
    }

    /** Earns credit if a spin would have found the task that arrived {@code delayNanos} after a worker went idle. */
    void recordWakeup(long delayNanos) {
        // A much older task was waiting for a permit.
        if (Math.abs(delayNanos) < WAKEUP_NANOS + SPIN_NANOS) {
            recordOutcome(true);
        }
    }

    private boolean pollForTask() {
        long startNanos = ticker.readNanos();
        for (int polls = 1; !source.hasStartableTask(); polls++) {
            if (polls % POLLS_PER_CLOCK_READ == 0
                    && (polls >= MAX_POLLS || ticker.readNanos() - startNanos >= SPIN_NANOS)) {
                return false;
            }
            Thread.onSpinWait();
        }
        return true;
    }

    private boolean recordOutcome(boolean found) {
        int updated = Math.clamp(credit + (found ? 1L : -MISS_PENALTY), -MAX_CREDIT, MAX_CREDIT);
        if (updated != credit) {
            credit = updated;
        }
        return found;
    }
}
