package io.surgepool.tomcat.inject;

import io.surgepool.internal.util.TaskCancellation;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;

/** Cancels a task that will never run, and the future that it wraps, so that nobody waits for it for ever. */
final class Cancellation {
    /** While this is set, a future that runs on this thread cancels itself. */
    private volatile @Nullable Thread cancellingThread;

    <T> RunnableFuture<T> newFuture(Callable<T> task) {
        return new FutureTask<>(task) {
            @Override
            public void run() {
                if (Thread.currentThread().equals(cancellingThread)) {
                    this.cancel(false);
                } else {
                    super.run();
                }
            }
        };
    }

    void cancel(Runnable task) {
        TaskCancellation.cancelWrappedFuture(task);
        if (TaskCancellation.isCompletionServiceTask(task)) {
            cancelWrappedFuture(task);
        } else if (task instanceof Future<?> future) {
            future.cancel(false);
        }
    }

    /** Reaches a future of {@link #newFuture} inside a completion service, as in {@code invokeAny}, without reflection. */
    private synchronized void cancelWrappedFuture(Runnable wrapper) {
        cancellingThread = Thread.currentThread();
        try {
            wrapper.run();
        } finally {
            cancellingThread = null;
        }
    }
}
