package io.surgepool.tomcat.inject;

import io.surgepool.tomcat.ManagedExecutor;
import java.io.InvalidObjectException;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One application's view of a shared pool or partition. It is open until the application stops, and then permanently
 * closed. No method of {@code ExecutorService} changes that state.
 *
 * <p>No task starts after {@link #detach}, which removes this executor's tasks from the pool's queue. A task that a
 * worker has already dequeued checks the state itself.
 */
@SuppressWarnings("serial") // Replaced by SerializedForm.
final class ApplicationExecutor extends AbstractExecutorService implements Serializable {
    final ClassLoader loader;
    final Cancellation cancellation = new Cancellation();
    private final ManagedExecutor shared;
    private volatile boolean closed;

    ApplicationExecutor(ManagedExecutor shared, ClassLoader loader) {
        this.shared = shared;
        this.loader = loader;
    }

    @Override
    public void execute(Runnable task) {
        Objects.requireNonNull(task, "task");
        if (closed) {
            throw new RejectedExecutionException(shared + " takes no tasks from an application that has stopped");
        }
        shared.execute(
                task instanceof Future<?> future
                        ? new ApplicationTask.FutureApplicationTask(this, task, future)
                        : new ApplicationTask(this, task));
        if (closed) {
            // detach() may have searched the queue before this task was in it.
            detach();
        }
    }

    /** Cancels the queued tasks and rejects new ones. Running tasks continue. */
    void detach() {
        closed = true;
        List<ApplicationTask> removed = new ArrayList<>();
        shared.surgeExecutor()
                .ifPresent(pool -> pool.getQueue()
                        .removeIf(queued ->
                                queued instanceof ApplicationTask task && task.belongsTo(this) && removed.add(task)));
        removed.forEach(ApplicationTask::discard);
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
        return cancellation.newFuture(task);
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
        return newTaskFor(Executors.callable(task, result));
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
        return List.of();
    }

    /** The inherited {@code close} would wait forever for termination. */
    @Override
    public void close() {}

    @Override
    public boolean isShutdown() {
        return closed;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }

    /** Returns at once, as Tomcat's own executor does, so that an application's cleanup cannot delay its stop. */
    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return false;
    }

    /** A session that holds this executor stores only its name. */
    @Serial
    private Object writeReplace() {
        return new SerializedForm(shared.getName());
    }

    /** Tomcat loads a session with the application's context class loader, which identifies the new executor. */
    private record SerializedForm(String name) implements Serializable {
        @Serial
        private Object readResolve() throws InvalidObjectException {
            try {
                return ExecutorDirectory.current().get(name);
            } catch (IllegalArgumentException | IllegalStateException unavailable) {
                throw new InvalidObjectException(unavailable.getMessage(), unavailable);
            }
        }
    }

    @Override
    public String toString() {
        return shared.toString();
    }
}
