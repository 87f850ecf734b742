package io.surgepool;

import io.surgepool.internal.util.Strings;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Why a task will not run in the pool.
 *
 * @param reason what happened
 * @param executor the name of the pool or partition
 * @param waited how long the task was queued; zero unless it expired
 * @param cause why no thread could start, for {@link Reason#NO_THREAD}
 */
public record Rejection(
        Reason reason,
        String executor,
        Duration waited,
        @Nullable Throwable cause) {

    /** The ways in which a task is rejected. */
    public enum Reason {
        /** Every thread is busy and the queue is full. */
        FULL,
        /** The task was accepted, and then waited too long. */
        EXPIRED,
        /** The pool has no thread and could not start one. */
        NO_THREAD,
        /** The pool or partition is shut down. */
        SHUT_DOWN
    }

    public RejectedExecutionException toException() {
        String detail = switch (reason) {
            case FULL -> " has no free thread and its queue is full";
            case EXPIRED -> " had no thread for the task after " + waited.toMillis() + " ms";
            case NO_THREAD -> " cannot start a thread";
            case SHUT_DOWN -> " is shut down";
        };
        return new RejectedExecutionException("Executor " + Strings.quote(executor) + detail, cause);
    }
}
