package io.surgepool.tomcat.internal.dispatch;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;

/**
 * Runs each task on a new virtual thread while the pool is saturated. A slow client that blocks one costs no more than
 * its connection, so the connector's {@code maxConnections} and {@code maxConcurrentStreams} are the only bound.
 */
public final class OverflowThreads implements Executor {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

    private final ThreadFactory factory = Thread.ofVirtual()
            .name("surgepool-overflow-", 1)
            .inheritInheritableThreadLocals(false)
            .factory();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ClassLoader loader;

    public OverflowThreads(ClassLoader loader) {
        this.loader = loader;
    }

    @Override
    public void execute(Runnable task) {
        Thread thread = factory.newThread(() -> {
            try {
                task.run();
            } finally {
                threads.remove(Thread.currentThread());
            }
        });
        try {
            thread.setContextClassLoader(loader);
            threads.add(thread);
            thread.start();
        } catch (OutOfMemoryError e) {
            // An Error would end Tomcat's poller.
            threads.remove(thread);
            throw new RejectedExecutionException("Cannot start an overflow thread", e);
        }
    }

    public int getActiveCount() {
        return threads.size();
    }

    /** Waits up to {@code timeout} for the tasks to end, then interrupts the rest. */
    public void stop(Duration timeout) throws InterruptedException {
        long startNanos = System.nanoTime();
        try {
            while (!threads.isEmpty() && System.nanoTime() - startNanos < timeout.toNanos()) {
                Thread.sleep(POLL_INTERVAL);
            }
        } finally {
            threads.forEach(Thread::interrupt);
        }
    }
}
