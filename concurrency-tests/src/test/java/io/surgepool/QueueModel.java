package io.surgepool;

import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue.Outcome;
import java.util.ArrayList;
import java.util.List;

/** What a {@link ChunkedTaskQueue} means, for one thread. */
final class QueueModel {
    private final List<Runnable> tasks = new ArrayList<>();
    private long enqueuedCount;
    private long finishedCount;
    private boolean closed;

    QueueModel copy() {
        QueueModel copy = new QueueModel();
        copy.tasks.addAll(tasks);
        copy.enqueuedCount = enqueuedCount;
        copy.finishedCount = finishedCount;
        copy.closed = closed;
        return copy;
    }

    Outcome offer(Runnable task, long limit) {
        if (closed) {
            return Outcome.CLOSED;
        } else if (enqueuedCount - finishedCount >= limit) {
            return Outcome.FULL;
        }
        tasks.add(task);
        enqueuedCount++;
        return Outcome.ACCEPTED;
    }

    Runnable peek() {
        return tasks.isEmpty() ? null : tasks.get(0);
    }

    Runnable take() {
        return tasks.isEmpty() ? null : tasks.remove(0);
    }

    boolean remove(Runnable task) {
        return tasks.remove(task);
    }

    long getEnqueuedCount() {
        return enqueuedCount;
    }

    boolean recordFinish() {
        finishedCount++;
        return true;
    }

    boolean close() {
        closed = true;
        return true;
    }
}
