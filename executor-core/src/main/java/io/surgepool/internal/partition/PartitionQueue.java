package io.surgepool.internal.partition;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.limit.AdaptiveQueueTimeout;
import io.surgepool.internal.metrics.TaskCounts;
import io.surgepool.internal.metrics.TaskMetrics;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.util.PoolLogger;
import io.surgepool.internal.util.Strings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The state of one partition: its queue, settings, metrics and permits. The pool's own queue is the root partition.
 *
 * <p>States only advance: open, closed (the queue accepts nothing), aborted (its tasks are interrupted), terminated
 * (closed, with no task in flight).
 */
public final class PartitionQueue {
    public final String name;
    public final ChunkedTaskQueue tasks;
    public final TaskMetrics metrics;
    public final PoolLogger logger;
    public final CountDownLatch termination = new CountDownLatch(1);
    public final List<Runnable> configurationListeners = new CopyOnWriteArrayList<>();
    public final AdaptiveQueueTimeout timeout = new AdaptiveQueueTimeout();

    final ExpiryHandler expiryHandler;
    final ChunkedTaskQueue.Cursor expiryCursor;

    /** Written under the scheduler's lock. A read without it may be stale. */
    long lastTurn;

    private final boolean root;
    private final AtomicInteger runningCount = new AtomicInteger();
    private final AtomicInteger peakRunningCount = new AtomicInteger();
    private volatile Configuration configuration;
    private volatile boolean closed;
    private volatile boolean aborted;

    private record Configuration(
            Settings explicit,
            Settings effective,
            int maxThreads,
            int reservedThreads,
            int capacity,
            long maxWaitNanos) {
        static Configuration of(Settings explicit, Settings poolSettings) {
            Settings effective = poolSettings.with(explicit);
            if (effective.get(Setting.MAX_THREADS) > poolSettings.get(Setting.MAX_THREADS)) {
                effective = effective.with(Setting.MAX_THREADS, poolSettings.get(Setting.MAX_THREADS));
            }
            Duration maxWait = effective.get(Setting.MAX_QUEUE_WAIT);
            return new Configuration(
                    explicit,
                    effective,
                    effective.get(Setting.MAX_THREADS),
                    effective.get(Setting.RESERVED_THREADS),
                    effective.get(Setting.MAX_QUEUE_SIZE),
                    maxWait.isNegative() ? AdaptiveQueueTimeout.OFF : maxWait.toNanos());
        }
    }

    /** {@code poolSettings} is null for the root partition. */
    public PartitionQueue(
            String name,
            ChunkedTaskQueue tasks,
            Settings explicit,
            @Nullable Settings poolSettings,
            ExpiryHandler expiryHandler,
            int cores) {
        this.name = name;
        this.tasks = tasks;
        this.expiryHandler = expiryHandler;
        root = poolSettings == null;
        configuration = Configuration.of(explicit, Objects.requireNonNullElse(poolSettings, explicit));
        metrics = new TaskMetrics(cores);
        logger = new PoolLogger((root ? "pool " : "partition ") + Strings.quote(name));
        expiryCursor = tasks.newCursor();
    }

    public void configure(Settings explicit, Settings poolSettings) {
        configuration = Configuration.of(explicit, poolSettings);
    }

    void acquirePermit() {
        int count = runningCount.incrementAndGet();
        if (count > peakRunningCount.get()) {
            // A loop instead of a lambda, whose first use would allocate.
            int capped = Math.min(count, getMaxThreads());
            for (int peak = 0; peak < capped && !peakRunningCount.compareAndSet(peak, capped); ) {
                peak = peakRunningCount.get();
            }
        }
        // A permit that partitions competed for adds to this one's limit only now.
        tasks.producers.wakeOne();
    }

    void releasePermit() {
        runningCount.decrementAndGet();
        if (timeout.isBacklogged() && !tasks.hasTask()) {
            timeout.recordEmptyQueue();
        }
    }

    public int getQueuedTaskCount() {
        return tasks.hasTask() ? Math.clamp(tasks.getInFlightCount() - getRunningCount(), 1, Integer.MAX_VALUE) : 0;
    }

    /** Returns the number of queued tasks and waiting requests. */
    public int getWaitingCount() {
        return Math.clamp((long) getQueuedTaskCount() + metrics.getQueueSizeAdjustment(), 0, Integer.MAX_VALUE);
    }

    public TaskCounts getCounts() {
        return metrics.getCounts(tasks.getCompletedCount());
    }

    public void close() {
        tasks.close();
        closed = true;
    }

    public void abort() {
        aborted = true;
    }

    public boolean isClosed() {
        return closed;
    }

    public boolean isAborted() {
        return aborted;
    }

    public boolean isDrained() {
        return closed && tasks.getInFlightCount() == 0 && getRunningCount() == 0;
    }

    public boolean isTerminated() {
        return termination.getCount() == 0;
    }

    public boolean isRoot() {
        return root;
    }

    public int getRunningCount() {
        return runningCount.get();
    }

    public int getPeakRunningCount() {
        return peakRunningCount.get();
    }

    public int getMaxThreads() {
        return configuration.maxThreads;
    }

    public int getReservedThreads() {
        return configuration.reservedThreads;
    }

    int getCapacity() {
        return configuration.capacity;
    }

    long getMaxWaitNanos() {
        return configuration.maxWaitNanos;
    }

    public Settings getExplicitSettings() {
        return configuration.explicit;
    }

    public Settings getSettings() {
        return configuration.effective;
    }

    @Override
    public String toString() {
        return logger.subject();
    }
}
