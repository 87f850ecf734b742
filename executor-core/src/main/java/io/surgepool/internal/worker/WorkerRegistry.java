package io.surgepool.internal.worker;

import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.queue.WaitQueue;
import io.surgepool.internal.util.Ticker;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the pool's threads, and decides which may start or exit.
 *
 * <p>A thread is counted before it is created, and uncounted if it fails to start or when it retires. Every change of
 * the count is a compare-and-set against the limit that allows it, so growth never exceeds the maximum and idle
 * workers never go below the minimum. After {@link #tryMarkTerminated} succeeds, no thread can be counted.
 */
public final class WorkerRegistry {
    private static final int TERMINATED = -1;

    private final PartitionScheduler scheduler;
    private final Ticker ticker;
    private final Supplier<Thread> workerThreads;
    private final Runnable tryTerminate;
    private final Runnable scheduleRetry;
    private final Set<TaskRunner> runners = ConcurrentHashMap.newKeySet();
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicInteger peakCount = new AtomicInteger();
    private final AtomicLong startedCount = new AtomicLong();
    private final AtomicLong retiredCount = new AtomicLong();
    private final AtomicLong failedStartCount = new AtomicLong();
    private final AtomicInteger generation = new AtomicInteger();
    private final AtomicLong lastRenewalNanos;

    /** Set by a failed start and cleared by the retry, so that submitters do not each attempt a start. */
    private volatile boolean backingOff;

    /** The cause of the last failed start, until a start succeeds. */
    private volatile @Nullable Throwable lastFailure;

    /** {@code workerThreads} creates an unstarted worker. {@code scheduleRetry} is called when a backoff begins. */
    public WorkerRegistry(
            PartitionScheduler scheduler,
            Ticker ticker,
            Supplier<Thread> workerThreads,
            Runnable tryTerminate,
            Runnable scheduleRetry) {
        this.scheduler = scheduler;
        this.ticker = ticker;
        this.workerThreads = workerThreads;
        this.tryTerminate = tryTerminate;
        this.scheduleRetry = scheduleRetry;
        lastRenewalNanos = new AtomicLong(ticker.readNanos() - Long.MAX_VALUE / 2);
    }

    boolean shouldGrow() {
        return shouldGrow(count.get());
    }

    // With no more tasks than threads, each task has a thread that will poll the queue.
    private boolean shouldGrow(int threads) {
        return threads != TERMINATED
                && threads < scheduler.getLimits().maxThreads()
                && (threads == 0 || !backingOff)
                && scheduler.getDemand() > threads;
    }

    boolean reserveForDemand() {
        int threads = count.get();
        return shouldGrow(threads) && count.compareAndSet(threads, threads + 1);
    }

    boolean reserveSpare() {
        for (int threads = count.get();
                threads != TERMINATED && threads < scheduler.getLimits().minThreads();
                threads = count.get()) {
            if (count.compareAndSet(threads, threads + 1)) {
                return true;
            }
        }
        return false;
    }

    /** Starts the thread that the caller reserved, or releases the reservation and returns false. Does not throw. */
    boolean startReserved() {
        int threads = count.get();
        try {
            workerThreads.get().start();
        } catch (Throwable failure) {
            recordFailedStart(failure);
            return false;
        }
        startedCount.incrementAndGet();
        recordPeak(threads);
        if (lastFailure != null) {
            lastFailure = null;
        }
        return true;
    }

    private void recordPeak(int threads) {
        for (int peak = peakCount.get(); peak < threads && !peakCount.compareAndSet(peak, threads); ) {
            peak = peakCount.get();
        }
    }

    private void recordFailedStart(Throwable failure) {
        boolean first = lastFailure == null;
        lastFailure = failure;
        count.decrementAndGet();
        failedStartCount.incrementAndGet();
        tryTerminate.run();
        try {
            if (first) {
                scheduler.getRoot().logger.log(Level.WARNING, "cannot start a thread, and will keep trying", failure);
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // The first use of the arguments allocates. The caller must still release its search token.
        }
    }

    /** Defers further starts to a retry. Release every reservation first, or the retry could find none free. */
    public void beginBackoff() {
        backingOff = true;
        scheduleRetry.run();
    }

    public boolean isBackingOff() {
        return backingOff;
    }

    public void endBackoff() {
        backingOff = false;
    }

    public boolean isStartFailing() {
        return lastFailure != null;
    }

    /** Returns why starts fail, if they do and no thread is alive. A thread that is only reserved is not alive. */
    public @Nullable Throwable getStartFailure() {
        Throwable failure = lastFailure;
        return failure != null && startedCount.get() <= retiredCount.get() ? failure : null;
    }

    void registerWorker(TaskRunner runner) {
        runners.add(runner);
        recordPeak(Math.min(runners.size(), count.get()));
    }

    void deregisterWorker(TaskRunner runner) {
        runners.remove(runner);
    }

    /** Uncounts the calling worker if more than {@code minCount} threads are counted. */
    boolean tryRetireAbove(int minCount) {
        for (int threads = count.get(); threads > minCount; threads = count.get()) {
            if (count.compareAndSet(threads, threads - 1)) {
                retiredCount.incrementAndGet();
                return true;
            }
        }
        return false;
    }

    /** Marks every existing thread for replacement. */
    public void incrementGeneration() {
        generation.incrementAndGet();
    }

    int getGeneration() {
        return generation.get();
    }

    /** Returns the delay until a worker of this generation may be replaced, or {@link WaitQueue#NO_TIMEOUT}. */
    long getNanosUntilRenewal(int workerGeneration) {
        if (workerGeneration == generation.get()) {
            return WaitQueue.NO_TIMEOUT;
        }
        long delayNanos = scheduler.getLimits().renewalDelayNanos();
        return delayNanos < 0 ? WaitQueue.NO_TIMEOUT : delayNanos - (ticker.readNanos() - lastRenewalNanos.get());
    }

    /** Uncounts the calling worker if it is due for replacement and no other is replaced in this delay. */
    boolean tryRetireForRenewal(int workerGeneration) {
        long lastNanos = lastRenewalNanos.get();
        return getNanosUntilRenewal(workerGeneration) <= 0
                && lastRenewalNanos.compareAndSet(lastNanos, ticker.readNanos())
                && tryRetireAbove(0);
    }

    public boolean tryMarkTerminated() {
        return count.compareAndSet(0, TERMINATED);
    }

    /** Interrupts the workers that hold one of the partition's permits, and returns their number. */
    public int interruptWorkers(PartitionQueue partition) {
        int interruptedCount = 0;
        for (TaskRunner runner : runners) {
            interruptedCount += runner.interruptIfRunning(partition) ? 1 : 0;
        }
        return interruptedCount;
    }

    /** Returns the partition's running tasks; for the root, those of every partition. */
    public List<RunningTask> sampleRunningTasks(PartitionQueue partition) {
        long nowNanos = ticker.readNanos();
        return runners.stream()
                .map(runner -> runner.sampleRunningTask(nowNanos))
                .filter(Objects::nonNull)
                .filter(task -> partition.isRoot() || task.partition() == partition)
                .toList();
    }

    public int getThreadCount() {
        return Math.max(0, count.get());
    }

    public int getPeakThreadCount() {
        return peakCount.get();
    }

    public long getStartedCount() {
        return startedCount.get();
    }

    public long getFailedStartCount() {
        return failedStartCount.get();
    }
}
