package io.surgepool;

import io.surgepool.internal.metrics.TaskMetrics;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A future that the pool can fail when its task is shed, and whose own failure the pool counts. */
final class PoolFutureTask<T> extends FutureTask<T> {
    private final TaskMetrics metrics;
    private final @Nullable Queue<Future<T>> completionQueue;

    PoolFutureTask(Callable<T> task, TaskMetrics metrics, @Nullable Queue<Future<T>> completionQueue) {
        super(task);
        this.metrics = metrics;
        this.completionQueue = completionQueue;
    }

    void completeExceptionally(Throwable cause) {
        super.setException(cause);
    }

    @Override
    protected void setException(Throwable thrown) {
        metrics.failedCount.increment();
        super.setException(thrown);
    }

    @Override
    protected void done() {
        if (completionQueue != null) {
            completionQueue.add(this);
        }
    }
}
