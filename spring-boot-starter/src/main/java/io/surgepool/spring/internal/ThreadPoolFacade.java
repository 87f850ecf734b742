package io.surgepool.spring.internal;

import io.surgepool.config.Setting;
import io.surgepool.tomcat.ExecutorFacade;
import io.surgepool.tomcat.SharedExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.LogFactory;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

/**
 * A pool with the type of a stock connector's executor, for Tomcat's endpoint and for code that casts to that type. The
 * superclass never starts a thread.
 *
 * <p>States only advance: running, shut down (new tasks are rejected), stopped (the pool is terminated). Each start of
 * the connector gets a new instance.
 */
final class ThreadPoolFacade extends ThreadPoolExecutor implements ExecutorFacade {
    private static final long TERMINATION_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final SharedExecutor pool;
    private final ConnectorBinding binding;
    private final TaskQueueFacade queue;
    private final RejectedExecutionHandler defaultHandler = getRejectedExecutionHandler();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private volatile boolean shutdown;

    /** The core size while core threads may time out, during which the pool's minimum is 0. Otherwise -1. */
    private volatile int suspendedCoreSize = -1;

    ThreadPoolFacade(SharedExecutor pool, ConnectorBinding binding) {
        super(
                0,
                1,
                0,
                TimeUnit.SECONDS,
                new TaskQueue(),
                new TaskThreadFactory(pool.getNamePrefix(), pool.isDaemon(), pool.getThreadPriority()));
        this.pool = pool;
        this.binding = binding;
        this.queue = new TaskQueueFacade(pool);
    }

    @Override
    public SharedExecutor getDelegate() {
        return pool;
    }

    @Override
    public void execute(Runnable task) {
        try {
            if (shutdown) {
                throw new RejectedExecutionException(pool + " is shut down");
            }
            pool.execute(task);
        } catch (RejectedExecutionException rejection) {
            RejectedExecutionHandler handler = getRejectedExecutionHandler();
            if (handler == defaultHandler) {
                throw rejection;
            }
            handler.rejectedExecution(task, this);
        }
    }

    @Override
    public void shutdown() {
        shutdown = true;
    }

    /** Returns no tasks: the pool cancels queued futures and closes the connections of queued requests. */
    @Override
    public List<Runnable> shutdownNow() {
        shutdown = true;
        if (stopped.compareAndSet(false, true)) {
            binding.terminatePool();
        }
        return List.of();
    }

    @Override
    public boolean isShutdown() {
        return shutdown;
    }

    @Override
    public boolean isTerminating() {
        return shutdown && !isTerminated();
    }

    @Override
    public boolean isTerminated() {
        return stopped.get() || (shutdown && pool.getSubmittedCount() == 0);
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (!isTerminated()) {
            long remainingNanos = unit.toNanos(timeout) - (System.nanoTime() - startNanos);
            if (remainingNanos <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.sleep(Math.min(remainingNanos, TERMINATION_POLL_NANOS));
        }
        return true;
    }

    @Override
    public void setThreadFactory(ThreadFactory factory) {
        super.setThreadFactory(factory);
        LogFactory.getLog(ThreadPoolFacade.class)
                .warn(pool + " ignores setThreadFactory: set namePrefix, daemon or threadPriority instead");
    }

    @Override
    public int getCorePoolSize() {
        return allowsCoreThreadTimeOut()
                ? suspendedCoreSize
                : Math.min(pool.getMinSpareThreads(), pool.getMaxThreads());
    }

    @Override
    public void setCorePoolSize(int size) {
        if (!allowsCoreThreadTimeOut() || size < 0) {
            binding.setFromFacade(Setting.MIN_SPARE_THREADS, size);
        } else if (!ConnectorBinding.isCopying()) {
            suspendedCoreSize = size;
        }
    }

    @Override
    public boolean allowsCoreThreadTimeOut() {
        return suspendedCoreSize >= 0;
    }

    @Override
    public void allowCoreThreadTimeOut(boolean allowed) {
        int coreSize = getCorePoolSize();
        suspendedCoreSize = allowed ? coreSize : -1;
        pool.setMinSpareThreads(allowed ? 0 : coreSize);
    }

    /** Returns false, because the pool prestarts its core threads. */
    @Override
    public boolean prestartCoreThread() {
        return false;
    }

    @Override
    public int prestartAllCoreThreads() {
        return 0;
    }

    @Override
    public int getMaximumPoolSize() {
        return pool.getMaxThreads();
    }

    @Override
    public void setMaximumPoolSize(int size) {
        binding.setFromFacade(Setting.MAX_THREADS, size);
    }

    @Override
    public long getKeepAliveTime(TimeUnit unit) {
        return unit.convert(pool.settings().get(Setting.MAX_IDLE_TIME));
    }

    @Override
    public void setKeepAliveTime(long time, TimeUnit unit) {
        binding.setFromFacade(
                Setting.MAX_IDLE_TIME, Duration.ofMillis(Math.min(unit.toMillis(time), Integer.MAX_VALUE)));
    }

    @Override
    public long getThreadRenewalDelay() {
        return pool.getThreadRenewalDelay();
    }

    @Override
    public void setThreadRenewalDelay(long millis) {
        pool.setThreadRenewalDelay(millis);
    }

    @Override
    public void contextStopping() {
        pool.contextStopping();
    }

    @Override
    public BlockingQueue<Runnable> getQueue() {
        return queue;
    }

    @Override
    public boolean remove(Runnable task) {
        return queue.remove(task);
    }

    @Override
    public void purge() {
        queue.removeIf(task -> task instanceof Future<?> future && future.isCancelled());
    }

    @Override
    public int getPoolSize() {
        return pool.getPoolSize();
    }

    @Override
    public int getActiveCount() {
        return pool.getActiveCount();
    }

    @Override
    public int getLargestPoolSize() {
        return pool.getLargestPoolSize();
    }

    @Override
    public int getSubmittedCount() {
        return pool.getSubmittedCount();
    }

    @Override
    public long getCompletedTaskCount() {
        return pool.getCompletedTaskCount();
    }

    @Override
    public long getTaskCount() {
        return getCompletedTaskCount() + getSubmittedCount();
    }

    @Override
    public String toString() {
        return "Surgepool " + pool + "[pool size = " + getPoolSize() + ", active threads = " + getActiveCount()
                + ", queued tasks = " + queue.size() + ", completed tasks = " + getCompletedTaskCount() + "]";
    }
}
