package io.surgepool;

import io.surgepool.internal.metrics.TaskMetrics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** {@code invokeAny}. The JDK's version hides its futures from the pool, so would hang if one were cancelled. */
final class InvokeAnyOperation {
    private InvokeAnyOperation() {}

    static <T> T invokeAny(
            Executor executor, TaskMetrics metrics, Collection<? extends Callable<T>> tasks, long timeoutNanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        long startNanos = System.nanoTime();
        BlockingQueue<Future<T>> completionQueue = new LinkedBlockingQueue<>();
        List<PoolFutureTask<T>> futures = new ArrayList<>();
        tasks.forEach(task -> futures.add(new PoolFutureTask<>(task, metrics, completionQueue)));
        if (futures.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task");
        }
        try {
            futures.forEach(executor::execute);
            for (int remainingCount = futures.size(); ; remainingCount--) {
                Future<T> completed =
                        completionQueue.poll(timeoutNanos - (System.nanoTime() - startNanos), TimeUnit.NANOSECONDS);
                if (completed == null) {
                    throw new TimeoutException();
                }
                try {
                    return completed.get();
                } catch (ExecutionException | CancellationException failure) {
                    if (remainingCount == 1) {
                        throw failure instanceof ExecutionException thrown ? thrown : new ExecutionException(failure);
                    }
                }
            }
        } finally {
            futures.forEach(future -> future.cancel(true));
        }
    }
}
