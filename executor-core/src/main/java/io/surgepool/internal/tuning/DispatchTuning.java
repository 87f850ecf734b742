package io.surgepool.internal.tuning;

import io.surgepool.internal.util.Ticker;
import java.util.concurrent.Executor;

/**
 * The one entry to the timing heuristics. Every answer is a hint: a stale value or a lost update changes how soon a
 * task is found, never whether it runs.
 */
public final class DispatchTuning {
    public static final long NO_TIME = Long.MIN_VALUE;
    private static final int SAMPLE_BITS = 6;

    public final ShortTaskMode shortTaskMode;
    private final LoadSource source;
    private final Ticker ticker;
    private final int cores;
    private final LoadEstimator load;
    private final SpinPolicy spins;
    private final BatchWaiter batches;

    /** {@code threadStarter} starts the timer of {@link ShortTaskMode}. {@code wakeWorker} is never deferred. */
    public DispatchTuning(LoadSource source, Ticker ticker, int cores, Executor threadStarter, Runnable wakeWorker) {
        this.source = source;
        this.ticker = ticker;
        this.cores = cores;
        load = new LoadEstimator(source, cores, ticker.readNanos());
        batches = new BatchWaiter(source, load, ticker, cores, wakeWorker);
        spins = new SpinPolicy(source, load, ticker, cores);
        shortTaskMode = new ShortTaskMode(source, load, ticker, threadStarter, wakeWorker);
    }

    public void updateLoad() {
        if (load.tryUpdate(ticker.readNanos()) && shortTaskMode.isApplicable()) {
            shortTaskMode.startTimer();
        }
    }

    /** Returns how many workers may be woken before the first of them has found a task. */
    public int getSearchLimit() {
        if (cores == 1 || load.areTasksShort() || batches.isWaitExpected()) {
            return 1;
        }
        return load.meanRunNanos == LoadEstimator.UNKNOWN ? Integer.MAX_VALUE : cores;
    }

    /** Returns whether a new task may be left to the running workers. */
    public boolean defersWakeups() {
        return (shortTaskMode.isActive() && source.getRunningCount() > 0) || batches.isWaiting();
    }

    public boolean maySpin() {
        return spins.maySpin();
    }

    /** Polls for a short time, and returns whether a task can start. */
    public boolean spin() {
        batches.endWait();
        return spins.spin();
    }

    /** Like {@link #spin}, for a worker that holds a permit. While wake-ups are deferred, that saves two signals. */
    public boolean spinWithPermit() {
        return shortTaskMode.isActive() && source.getRunningCount() == 1 && maySpin() && spin();
    }

    /** Called by a worker that has pushed itself on the idle stack. */
    public void recordIdle() {
        batches.endWait();
    }

    /** Called by a worker that was woken. */
    public void recordWakeup(long idleSinceNanos) {
        updateLoad();
        long nowNanos = ticker.readNanos();
        spins.recordWakeup(nowNanos - Math.max(0, source.getOldestWaitNanos(nowNanos)) - idleSinceNanos);
    }

    /** Parks the caller for up to 1 ms while workers run the short tasks that it has submitted. */
    public void awaitBatch() {
        batches.awaitBatch();
    }

    /** Returns the shared time for the task with this queue index, or {@link #NO_TIME} if it must read the clock. */
    public long getSharedTimeNanos(long index) {
        return isSampled(index) ? NO_TIME : shortTaskMode.sharedTimeNanos;
    }

    public long getEnqueueTimeNanos(long index) {
        long sharedNanos = getSharedTimeNanos(index);
        return sharedNanos == NO_TIME ? ticker.readNanos() : sharedNanos;
    }

    /** Returns how many tasks the one with this queue index represents in the statistics. */
    public int getSampleWeight(long index) {
        if (shortTaskMode.sharedTimeNanos == NO_TIME) {
            return 1;
        }
        return isSampled(index) ? 1 << SAMPLE_BITS : 0;
    }

    // Fibonacci hashing, so that the samples do not correlate with any batch size.
    private static boolean isSampled(long index) {
        return (index * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SAMPLE_BITS) == 0;
    }
}
