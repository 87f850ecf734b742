package io.surgepool;

import io.surgepool.internal.partition.ExpiryHandler;
import io.surgepool.internal.queue.DecoratedTask;
import io.surgepool.internal.util.PoolLogger;
import io.surgepool.internal.util.TaskCancellation;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The user's code that the pool calls. It sees the tasks as they were submitted, and its failures stop here. */
record UserCallbacks(
        @Nullable UnaryOperator<Runnable> decorator,
        @Nullable RejectionHandler handler,
        @Nullable Triage triage) implements ExpiryHandler {
    static final UserCallbacks NONE = new UserCallbacks(null, null, null);

    /** Returns what is queued for the task. */
    Runnable decorate(Runnable task) {
        Objects.requireNonNull(task, "task");
        if (decorator == null) {
            return task;
        }
        try {
            return new DecoratedTask(
                    task, Objects.requireNonNull(decorator.apply(task), "the decorator returned null"));
        } catch (Throwable failure) {
            throw new RejectedExecutionException("The task decorator failed", failure);
        }
    }

    Triage.Verdict classify(Runnable task) {
        try {
            Triage.Verdict verdict = triage == null ? Triage.Verdict.SHEDDABLE : triage.classify(task);
            // Shedding could leave the submitter waiting on a future that the pool cannot access.
            return verdict == Triage.Verdict.SHEDDABLE && TaskCancellation.wrapsFuture(task)
                    ? Triage.Verdict.PATIENT
                    : Objects.requireNonNull(verdict, "the triage returned null");
        } catch (Throwable failure) {
            PoolLogger.reportUncaught(failure);
            return Triage.Verdict.PATIENT;
        }
    }

    void reportDelayed(Runnable task) {
        try {
            if (triage != null) {
                triage.delayed(task);
            }
        } catch (Throwable failure) {
            PoolLogger.reportUncaught(failure);
        }
    }

    /** Reports a rejection to the submitter, on its own thread. */
    void reject(Runnable task, Rejection rejection) {
        if (handler == null) {
            throw rejection.toException();
        }
        handler.rejected(task, rejection);
    }

    @Override
    public boolean shouldShed(Runnable queued, boolean stillQueued) {
        Triage.Verdict verdict = classify(DecoratedTask.unwrap(queued));
        if (stillQueued && verdict == Triage.Verdict.ESSENTIAL) {
            reportDelayed(DecoratedTask.unwrap(queued));
        }
        return verdict == Triage.Verdict.SHEDDABLE;
    }

    @Override
    public void handleShedTask(Runnable queued, String partitionName, long waitNanos) {
        Runnable task = DecoratedTask.unwrap(queued);
        try {
            Rejection rejection;
            try {
                rejection = new Rejection(Rejection.Reason.EXPIRED, partitionName, Duration.ofNanos(waitNanos), null);
                if (task instanceof PoolFutureTask<?> future) {
                    future.completeExceptionally(rejection.toException());
                }
            } finally {
                // Also completes the pool's own future if its exception could not be allocated.
                cancel(task);
            }
            if (handler != null) {
                handler.rejected(task, rejection);
            }
        } catch (Throwable failure) {
            PoolLogger.reportUncaught(failure);
        }
    }

    /** Releases the threads that wait for a task which will never run. */
    static void cancel(Runnable task) {
        try {
            TaskCancellation.cancel(task);
        } catch (Throwable failure) {
            PoolLogger.reportUncaught(failure);
        }
    }
}
