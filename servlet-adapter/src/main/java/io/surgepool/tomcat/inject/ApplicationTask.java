package io.surgepool.tomcat.inject;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.juli.logging.LogFactory;

/**
 * The queue element for an application's task. It sets the context class loader, and its type distinguishes it from
 * Tomcat's tasks, which may run on overflow threads.
 */
sealed class ApplicationTask implements Runnable {
    private final ApplicationExecutor owner;
    private final Runnable task;

    ApplicationTask(ApplicationExecutor owner, Runnable task) {
        this.owner = owner;
        this.task = task;
    }

    boolean belongsTo(ApplicationExecutor executor) {
        return owner == executor;
    }

    @Override
    public void run() {
        if (owner.isShutdown()) {
            discard();
        } else {
            // The worker restores its own class loader after each task.
            Thread.currentThread().setContextClassLoader(owner.loader);
            task.run();
        }
    }

    /** Cancels the future of the task, which will never run. That may call the application's code. */
    void discard() {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(owner.loader);
        try {
            owner.cancellation.cancel(task);
        } catch (RuntimeException | LinkageError failure) {
            LogFactory.getLog(ApplicationTask.class).warn("A task of " + owner + " failed to be cancelled", failure);
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    /** A task that is a future. It implements Future, so that a stopping pool cancels it. */
    static final class FutureApplicationTask extends ApplicationTask implements Future<Object> {
        private final Future<?> future;

        FutureApplicationTask(ApplicationExecutor owner, Runnable task, Future<?> future) {
            super(owner, task);
            this.future = future;
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            discard();
            return future.isDone();
        }

        @Override
        public boolean isCancelled() {
            return future.isCancelled();
        }

        @Override
        public boolean isDone() {
            return future.isDone();
        }

        @Override
        public Object get() throws InterruptedException, ExecutionException {
            return future.get();
        }

        @Override
        public Object get(long timeout, TimeUnit unit)
                throws InterruptedException, ExecutionException, TimeoutException {
            return future.get(timeout, unit);
        }
    }
}
