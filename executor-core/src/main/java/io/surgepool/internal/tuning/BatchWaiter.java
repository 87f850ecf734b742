package io.surgepool.internal.tuning;

import io.surgepool.internal.util.Ticker;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Parks an event loop while a few workers run the batch that it has submitted. The batch then costs one wake-up for
 * each of those workers and one for the loop, instead of two for each task.
 *
 * <p>States: free, or one thread waits. While it waits, tasks wake no worker. The wait ends when a worker finds the
 * queue empty, when no task has finished in the expected time, or after {@link #MAX_WAIT_NANOS}. Invariant: the thread
 * calls {@code wakeWorker} after its wait, so a task behind a blocked worker waits for it and never for that worker.
 */
final class BatchWaiter {
    static final long MAX_WAIT_NANOS = 1_000_000;

    /** Longer tasks gain more from running in parallel than from fewer wake-ups. */
    private static final long MAX_RUN_NANOS = 30_000;

    /** At a lower rate, the last tasks say little about the next batch. */
    private static final long MAX_COMPLETION_INTERVAL_NANOS = 250_000;

    /** The expected run time of queued tasks for which one more worker is woken. */
    private static final long WORK_PER_WORKER_NANOS = 250_000;

    /** On one core a client can preempt the worker, and keep it on one connection for the whole wait. */
    private static final int MIN_DEMAND_ON_ONE_CORE = 4;

    private final LoadSource source;
    private final LoadEstimator load;
    private final Ticker ticker;
    private final int cores;
    private final Runnable wakeWorker;
    private final AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    private volatile boolean hasEventLoop;

    BatchWaiter(LoadSource source, LoadEstimator load, Ticker ticker, int cores, Runnable wakeWorker) {
        this.source = source;
        this.load = load;
        this.ticker = ticker;
        this.cores = cores;
        this.wakeWorker = wakeWorker;
    }

    boolean isWaiting() {
        return waiter.get() != null;
    }

    /** Returns whether an event loop will probably wait, and then decide how many workers to wake. */
    boolean isWaitExpected() {
        return hasEventLoop && !isWaiting() && areTasksShortAndFrequent(load.meanRunNanos);
    }

    private boolean areTasksShortAndFrequent(long runNanos) {
        return runNanos < MAX_RUN_NANOS && load.completionIntervalNanos < MAX_COMPLETION_INTERVAL_NANOS;
    }

    void awaitBatch() {
        if (!hasEventLoop) {
            hasEventLoop = true;
        }
        long runNanos = load.meanRunNanos;
        if (areTasksShortAndFrequent(runNanos)
                && (cores > 1 || source.getDemand() >= MIN_DEMAND_ON_ONE_CORE)
                && waiter.compareAndSet(null, Thread.currentThread())) {
            try {
                parkWhileTasksFinish(runNanos);
            } finally {
                waiter.compareAndSet(Thread.currentThread(), null);
                wakeWorker.run();
            }
        }
    }

    private void parkWhileTasksFinish(long runNanos) {
        long deadlineNanos = ticker.readNanos() + MAX_WAIT_NANOS;
        // The submissions have already woken one worker.
        int workerCount = 1;
        while (waiter.get() == Thread.currentThread() && source.hasStartableTask()) {
            long finishedCount = source.getFinishedCount();
            long workNanos = Math.max(1, source.getDemand() - source.getRunningCount()) * runNanos;
            for (; workerCount < cores && workerCount * WORK_PER_WORKER_NANOS < workNanos; workerCount++) {
                wakeWorker.run();
            }
            LockSupport.parkNanos(this, Math.min(2 * workNanos, deadlineNanos - ticker.readNanos()));
            if (source.getFinishedCount() == finishedCount || ticker.readNanos() - deadlineNanos >= 0) {
                return;
            }
        }
    }

    /** Called by a worker that has found the queue empty. */
    void endWait() {
        if (isWaiting()) {
            LockSupport.unpark(waiter.getAndSet(null));
        }
    }
}
