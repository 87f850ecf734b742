package io.surgepool.internal.tuning;

import io.surgepool.internal.util.Ticker;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Saves wake-ups and clock reads while over 20,000 tasks complete per second with a mean run time below 2 µs.
 *
 * <p>While the mode is active and a worker runs, a new task wakes no worker. A timer thread wakes one if a task stays
 * queued for a whole period, so a task behind a blocked worker waits for the timer and never for that worker. A backlog
 * that stalls twice gets wake-ups again. Only the timer thread activates the mode, and it calls {@code wakeWorker}
 * after deactivating it. Above a million tasks per second it also publishes a time that 63 tasks in 64 use.
 */
public final class ShortTaskMode {
    private static final long PERIOD_NANOS = 200_000;
    private static final long KEEP_ALIVE_NANOS = 1_000_000_000;
    private static final long MAX_COMPLETION_INTERVAL_NANOS = 50_000;
    private static final long SHARED_TIME_MAX_INTERVAL_NANOS = 1_000;

    /** Below this run time, a second worker slows a queue down. */
    private static final long SINGLE_WORKER_MAX_RUN_NANOS = 300;

    private static final int MIN_TASKS_PER_PERIOD = 200;
    private static final int MAX_STALLS = 2;

    private final LoadSource source;
    private final LoadEstimator load;
    private final Ticker ticker;
    private final Executor threadStarter;
    private final Runnable wakeWorker;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile @Nullable Thread idleThread;
    private volatile boolean active;
    volatile long sharedTimeNanos = DispatchTuning.NO_TIME;

    ShortTaskMode(LoadSource source, LoadEstimator load, Ticker ticker, Executor threadStarter, Runnable wakeWorker) {
        this.source = source;
        this.load = load;
        this.ticker = ticker;
        this.threadStarter = threadStarter;
        this.wakeWorker = wakeWorker;
    }

    public boolean isActive() {
        return active;
    }

    public boolean isApplicable() {
        return load.completionIntervalNanos < MAX_COMPLETION_INTERVAL_NANOS && load.areTasksShort();
    }

    public void publishTime(boolean enabled) {
        sharedTimeNanos = enabled ? ticker.readNanos() : DispatchTuning.NO_TIME;
    }

    void startTimer() {
        if (!started.get() && started.compareAndSet(false, true)) {
            try {
                threadStarter.execute(this::runTimer);
            } catch (OutOfMemoryError _) {
                // The pool is only slower without this mode.
                started.set(false);
            }
        }
        unparkThread();
    }

    public void unparkThread() {
        LockSupport.unpark(idleThread);
    }

    private void runTimer() {
        try {
            while (isApplicable() && !source.isTerminated()) {
                runWhileApplicable();
                idleThread = Thread.currentThread();
                Thread.interrupted();
                if (!source.isTerminated()) {
                    LockSupport.parkNanos(this, KEEP_ALIVE_NANOS);
                }
                idleThread = null;
            }
        } finally {
            started.set(false);
        }
    }

    private void runWhileApplicable() {
        try {
            active = true;
            for (int stalls = 0; isApplicable(); ) {
                publishTime(load.completionIntervalNanos < SHARED_TIME_MAX_INTERVAL_NANOS && !source.hasQueueTimeout());
                long finishedCount = source.getFinishedCount();
                long startNanos = ticker.readNanos();
                LockSupport.parkNanos(this, PERIOD_NANOS);
                load.tryUpdate(ticker.readNanos());
                boolean progressing = source.getFinishedCount() - finishedCount > MIN_TASKS_PER_PERIOD;
                boolean delayed = source.getOldestWaitNanos(startNanos) >= 0;
                stalls = delayed ? stalls + (progressing ? 0 : 1) : 0;
                active = stalls < MAX_STALLS;
                if (delayed && !(active && progressing && load.meanRunNanos < SINGLE_WORKER_MAX_RUN_NANOS)) {
                    wakeWorker.run();
                }
            }
        } finally {
            publishTime(false);
            active = false;
            wakeWorker.run();
        }
    }
}
