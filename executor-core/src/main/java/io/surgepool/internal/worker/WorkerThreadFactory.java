package io.surgepool.internal.worker;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Creates threads that inherit nothing from their creator. That is often an application's thread, whose group, class
 * loader or thread-locals would keep the application in memory after it stops.
 */
@SuppressWarnings("ThreadPriorityCheck")
public final class WorkerThreadFactory implements ThreadFactory {
    private final Supplier<Settings> settings;
    private final @Nullable ClassLoader classLoader;
    private final ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final AtomicLong threadNumber = new AtomicLong();

    public WorkerThreadFactory(Supplier<Settings> settings, @Nullable ClassLoader classLoader) {
        this.settings = settings;
        this.classLoader = classLoader;
    }

    @Override
    public Thread newThread(Runnable worker) {
        Settings current = settings.get();
        // As in the JDK's pools, accepted tasks keep the JVM alive by default.
        boolean daemon = current.isGiven(Setting.DAEMON) && current.get(Setting.DAEMON);
        Thread.Builder builder = current.get(Setting.VIRTUAL_THREADS)
                ? Thread.ofVirtual()
                : Thread.ofPlatform().group(group).daemon(daemon).priority(current.get(Setting.THREAD_PRIORITY));
        return createThread(builder, current.get(Setting.NAME_PREFIX) + threadNumber.incrementAndGet(), worker);
    }

    /** Creates a daemon thread for one of the pool's timers or reports. */
    public Thread newDaemonThread(String name, Runnable task) {
        return createThread(Thread.ofPlatform().group(group).daemon().priority(Thread.NORM_PRIORITY), name, task);
    }

    private Thread createThread(Thread.Builder builder, String name, Runnable task) {
        Thread thread = builder.name(name).inheritInheritableThreadLocals(false).unstarted(task);
        thread.setContextClassLoader(classLoader);
        return thread;
    }
}
