package io.surgepool.internal.engine;

import io.surgepool.internal.diagnostics.SaturationMonitor;
import io.surgepool.internal.diagnostics.StuckTaskDetector;
import io.surgepool.internal.metrics.SlidingWindowHistogram;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.partition.QueueExpirer;
import io.surgepool.internal.util.PoolLogger;
import io.surgepool.internal.util.Ticker;
import io.surgepool.internal.worker.WorkerRegistry;
import io.surgepool.internal.worker.WorkerSignaler;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The timer thread for what must happen even when every worker is blocked: retrying a failed thread start, shedding,
 * and the checks of the {@link SaturationMonitor}. No task of a healthy pool waits for it.
 *
 * <p>States: active or idle. It is idle while the pool has no tasks and nothing to report, and then wakes only to
 * rotate the histograms. It publishes that state before it last reads the queues, and a producer calls
 * {@link #wakeIfIdle} after it appends, so one sees the other.
 */
public final class MaintenanceLoop implements Runnable {
    public static final long RETRY_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long CHECK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long IDLE_DELAY_NANOS = 2 * CHECK_INTERVAL_NANOS;

    private final PartitionScheduler scheduler;
    private final WorkerRegistry registry;
    private final WorkerSignaler signaler;
    private final StuckTaskDetector stuckTasks;
    private final SaturationMonitor monitor;
    private final QueueExpirer expirer;
    private final Ticker ticker;
    private final Runnable tryTerminate;
    private volatile @Nullable Thread thread;
    private volatile boolean idle;
    private long lastEventCount;
    private long lastActivityNanos;
    private long lastCheckNanos;
    private long lastRetryNanos;

    MaintenanceLoop(
            PartitionScheduler scheduler,
            WorkerRegistry registry,
            WorkerSignaler signaler,
            StuckTaskDetector stuckTasks,
            Executor reportExecutor,
            Ticker ticker,
            Runnable tryTerminate) {
        this.scheduler = scheduler;
        this.registry = registry;
        this.signaler = signaler;
        this.stuckTasks = stuckTasks;
        this.ticker = ticker;
        this.tryTerminate = tryTerminate;
        lastCheckNanos = ticker.readNanos();
        lastRetryNanos = lastCheckNanos;
        lastActivityNanos = lastCheckNanos;
        expirer = new QueueExpirer(scheduler);
        monitor = new SaturationMonitor(scheduler, registry, stuckTasks, reportExecutor, lastCheckNanos);
    }

    /** Makes the loop compute its delay again. */
    public void unparkThread() {
        LockSupport.unpark(thread);
    }

    public void wakeIfIdle() {
        if (idle) {
            idle = false;
            unparkThread();
        }
    }

    @Override
    public void run() {
        thread = Thread.currentThread();
        while (!scheduler.isTerminated()) {
            long delayNanos = RETRY_DELAY_NANOS;
            try {
                stuckTasks.recordUnpark();
                delayNanos = runDueTasks();
                stuckTasks.recordPark(delayNanos);
            } catch (Throwable failure) {
                PoolLogger.reportUncaught(failure);
            }
            Thread.interrupted();
            // A callback may have parked, and so consumed an unpark.
            if (!scheduler.isTerminated()) {
                LockSupport.parkNanos(this, delayNanos);
            }
        }
    }

    /** Runs what is due, and returns the delay until the next call. */
    public synchronized long runDueTasks() {
        idle = false;
        long nowNanos = ticker.readNanos();
        if (registry.isBackingOff() && nowNanos - lastRetryNanos >= RETRY_DELAY_NANOS) {
            lastRetryNanos = nowNanos;
            registry.endBackoff();
            signaler.startSpareWorkers();
            signaler.wakeWorker();
            tryTerminate.run();
        }
        long delayNanos = CHECK_INTERVAL_NANOS;
        for (PartitionQueue partition : scheduler.getPartitions()) {
            delayNanos = Math.min(delayNanos, expirer.sweep(partition, nowNanos));
            partition.metrics.queueWaits.histogram().rotateWindow(nowNanos);
            partition.metrics.runTimes.histogram().rotateWindow(nowNanos);
        }
        if (nowNanos - lastCheckNanos >= CHECK_INTERVAL_NANOS) {
            lastCheckNanos = nowNanos;
            signaler.idleWorkers.prune();
            monitor.runChecks(nowNanos);
        }
        if (registry.isBackingOff()) {
            return Math.min(delayNanos, RETRY_DELAY_NANOS);
        }
        return tryBecomeIdle(nowNanos) ? SlidingWindowHistogram.getNanosUntilRotation(nowNanos) : delayNanos;
    }

    private boolean tryBecomeIdle(long nowNanos) {
        idle = nowNanos - lastActivityNanos >= IDLE_DELAY_NANOS;
        if (detectActivity()) {
            lastActivityNanos = nowNanos;
            idle = false;
        }
        return idle;
    }

    private boolean detectActivity() {
        long enqueuedCount = scheduler.sum(partition -> partition.tasks.getEnqueuedCount());
        long previousEventCount = lastEventCount;
        lastEventCount = enqueuedCount + scheduler.sum(partition -> partition.metrics.getRejectedOrShedCount());
        return lastEventCount != previousEventCount
                || enqueuedCount != scheduler.getFinishedCount()
                || monitor.isAnyOverloaded()
                || scheduler.getPartitions().stream().anyMatch(partition -> partition.timeout.isStanding());
    }
}
