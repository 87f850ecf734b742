package io.surgepool;

/**
 * Says which tasks may be rejected or shed under overload. The pool asks only about a task that finds the queue full or has
 * waited too long, so this costs nothing otherwise.
 *
 * <p>It is called on submitting threads, workers and the pool's timer thread, and must not block. A worker may already
 * be running the task in question, in which case the answer is ignored. If it throws, the task counts as
 * {@link Verdict#PATIENT}.
 */
@FunctionalInterface
public interface Triage {

    /** How a task is treated under overload. */
    enum Verdict {
        /** Rejected when the queue is full, and shed after {@code maxQueueWait}. */
        SHEDDABLE,
        /** Rejected when the queue is full, but never shed once accepted. */
        PATIENT,
        /** Continues work that was admitted earlier: accepted beyond the queue's capacity, and never shed. */
        ESSENTIAL
    }

    Verdict classify(Runnable task);

    /**
     * Reports an essential task that is past a limit and stays queued. To run it elsewhere, first remove it with
     * {@link SurgeExecutor#remove}. A task may be reported twice.
     */
    default void delayed(Runnable task) {}
}
