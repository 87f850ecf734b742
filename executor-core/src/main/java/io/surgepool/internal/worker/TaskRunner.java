package io.surgepool.internal.worker;

import static io.surgepool.internal.tuning.DispatchTuning.NO_TIME;

import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.partition.QueueExpirer;
import io.surgepool.internal.queue.ChunkedTaskQueue.Position;
import io.surgepool.internal.queue.DecoratedTask;
import io.surgepool.internal.tuning.DispatchTuning;
import io.surgepool.internal.util.PoolLogger;
import io.surgepool.internal.util.Ticker;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs and times the tasks of one worker, and holds its permit. Other threads may sample or interrupt the running task.
 *
 * <p>Invariant: a task that was taken is run or shed, and is then counted as finished, even if the heap is full.
 */
public final class TaskRunner {
    private static final ThreadLocal<@Nullable TaskRunner> CURRENT = new ThreadLocal<>();

    private final PartitionScheduler scheduler;
    private final QueueExpirer expirer;
    private final DispatchTuning tuning;
    private final Ticker ticker;
    private final ThreadState initialState = ThreadState.capture();
    private final int stripe = (int) initialState.thread().threadId();
    private final Position position = new Position();
    private final Consumer<PartitionQueue> permitHolder = this::recordPermit;

    /** Written with release, and read with acquire by {@link #sampleRunningTask}. */
    private final AtomicLong startTimeNanos = new AtomicLong();

    private volatile @Nullable PartitionQueue permitPartition;
    private boolean waitClaimed = true;
    private boolean serverTask;

    /** The end of one task is the start of the next, which saves a clock read. */
    private long lastEndNanos;

    /** Creates the runner of the current thread. */
    public TaskRunner(PartitionScheduler scheduler, DispatchTuning tuning, Ticker ticker) {
        this.scheduler = scheduler;
        this.expirer = new QueueExpirer(scheduler);
        this.tuning = tuning;
        this.ticker = ticker;
    }

    /** Lets the tasks on this thread call {@link #claimQueueWaitNanos}. */
    void bindToThread() {
        CURRENT.set(this);
    }

    /** Takes a task from any partition, and acquires a permit if there is one. */
    @Nullable
    Runnable takeTask() {
        lastEndNanos = NO_TIME;
        return scheduler.take(position, permitHolder);
    }

    /** Takes a task under the permit that is held. {@code afterSpin} is true if time has passed since the last task. */
    @Nullable
    Runnable takeTaskFrom(PartitionQueue partition, boolean afterSpin) {
        if (afterSpin) {
            lastEndNanos = NO_TIME;
        }
        return partition.tasks.take(position);
    }

    public void recordPermit(PartitionQueue partition) {
        startTimeNanos.setRelease(NO_TIME);
        permitPartition = partition;
    }

    @Nullable
    PartitionQueue getPermitPartition() {
        return permitPartition;
    }

    void releasePermit(PartitionQueue partition) {
        permitPartition = null;
        if (partition.isAborted()) {
            // Waits for an interrupt in progress, so that it cannot reach another partition's task.
            interruptIfRunning(partition);
        }
        scheduler.releasePermit(partition);
    }

    void runTask(Runnable task, PartitionQueue partition) {
        try {
            if (!recordStart(task, partition)) {
                return;
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // Only the statistics are lost.
        }
        try {
            invokeTask(task, partition);
            recordEnd(partition);
        } finally {
            partition.tasks.recordCompletion();
        }
        initialState.restore();
    }

    /** Returns false if the task was shed. */
    private boolean recordStart(Runnable task, PartitionQueue partition) {
        long previousEndNanos = lastEndNanos;
        lastEndNanos = NO_TIME;
        waitClaimed = false;
        serverTask = partition.metrics.isServerTask(DecoratedTask.unwrap(task));
        long sharedNanos = tuning.getSharedTimeNanos(position.getIndex());
        if (sharedNanos != NO_TIME) {
            // The time is shared only while no partition has a queue timeout.
            startTimeNanos.setRelease(sharedNanos);
            return true;
        }
        long nowNanos = previousEndNanos == NO_TIME ? ticker.readNanos() : previousEndNanos;
        startTimeNanos.setRelease(nowNanos);
        long waitNanos = getQueueWaitNanos();
        if (expirer.tryShed(partition, task, waitNanos, nowNanos)) {
            return false;
        }
        int weight = serverTask ? 0 : tuning.getSampleWeight(position.getIndex());
        if (weight > 0) {
            partition.metrics.queueWaits.record(stripe, waitNanos, weight);
        }
        return true;
    }

    private static void invokeTask(Runnable task, PartitionQueue partition) {
        try {
            Thread.interrupted();
            if (partition.isAborted()) {
                Thread.currentThread().interrupt();
            }
            task.run();
        } catch (Throwable failure) {
            partition.metrics.failedCount.increment();
            PoolLogger.reportUncaught(failure);
        }
    }

    private void recordEnd(PartitionQueue partition) {
        // Read again, so that a task which outlasted the shared time is counted.
        int weight = tuning.getSampleWeight(position.getIndex());
        long startNanos = startTimeNanos.getPlain();
        if (weight > 0 && startNanos != NO_TIME) {
            lastEndNanos = ticker.readNanos();
            partition.metrics.totalRunNanos.add((lastEndNanos - startNanos) * weight);
            if (!serverTask) {
                partition.metrics.runTimes.record(stripe, lastEndNanos - startNanos, weight);
            }
        }
    }

    private long getQueueWaitNanos() {
        long startNanos = startTimeNanos.getPlain();
        return startNanos == NO_TIME ? 0 : Math.max(0, startNanos - position.getEnqueueTimeNanos());
    }

    /** Interrupts the worker only while it holds one of the partition's permits. */
    synchronized boolean interruptIfRunning(PartitionQueue partition) {
        if (permitPartition != partition) {
            return false;
        }
        initialState.thread().interrupt();
        return true;
    }

    public @Nullable RunningTask sampleRunningTask(long nowNanos) {
        PartitionQueue partition = permitPartition;
        if (partition == null) {
            return null;
        }
        long startNanos = startTimeNanos.getAcquire();
        return new RunningTask(
                initialState.thread(), partition, startNanos == NO_TIME ? 0 : Math.max(0, nowNanos - startNanos));
    }

    /** Returns the current task's queue wait on the first call, then 0; or -1 if this is not a worker thread. */
    public static long claimQueueWaitNanos() {
        TaskRunner runner = CURRENT.get();
        if (runner == null) {
            return -1;
        }
        long waitNanos = runner.waitClaimed ? 0 : runner.getQueueWaitNanos();
        runner.waitClaimed = true;
        return waitNanos;
    }
}
