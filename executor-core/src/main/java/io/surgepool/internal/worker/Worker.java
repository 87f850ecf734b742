package io.surgepool.internal.worker;

import io.surgepool.config.Setting;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.partition.PoolLimits;
import io.surgepool.internal.queue.WaitQueue;
import io.surgepool.internal.tuning.DispatchTuning;
import io.surgepool.internal.util.Ticker;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle of one thread. It follows the rules in {@link WorkerSignaler}: it signals each time it has released
 * its search token, pushed itself on the idle stack, or retired.
 *
 * <pre>
 *   start -> SEARCHING -> RUNNING -> IDLE -> SEARCHING ...      any state -> exit
 * </pre>
 *
 * <p>Any step may throw {@code OutOfMemoryError}. {@link #exit} then releases what the state holds, without allocating,
 * and starts a replacement if one is needed. A virtual thread runs one task and exits.
 */
public final class Worker implements Runnable {
    private final PartitionScheduler scheduler;
    private final WorkerRegistry registry;
    private final WorkerSignaler signaler;
    private final DispatchTuning tuning;
    private final Ticker ticker;
    private final Runnable tryTerminate;
    private final boolean virtual;
    private final int generation;

    /** True in the state SEARCHING. */
    private boolean holdsSearchToken = true;

    /** Not null in the state IDLE. */
    private IdleWorkerStack.@Nullable Node idleNode;

    private boolean retired;

    /** A worker that spins and then gets no task must park. */
    private boolean maySpin;

    /** The scheduler's revision at which this worker may keep its permit without further checks. */
    private int checkedRevision = -1;

    /** Creates a worker that owns a reservation in the registry and a search token. */
    public Worker(
            PartitionScheduler scheduler,
            WorkerRegistry registry,
            WorkerSignaler signaler,
            DispatchTuning tuning,
            Ticker ticker,
            Runnable tryTerminate) {
        this.scheduler = scheduler;
        this.registry = registry;
        this.signaler = signaler;
        this.tuning = tuning;
        this.ticker = ticker;
        this.tryTerminate = tryTerminate;
        virtual = scheduler.getRoot().getSettings().get(Setting.VIRTUAL_THREADS);
        generation = registry.getGeneration();
    }

    @Override
    public void run() {
        TaskRunner runner = null;
        try {
            runner = new TaskRunner(scheduler, tuning, ticker);
            runner.bindToThread();
            registry.registerWorker(runner);
            if (!virtual) {
                tuning.updateLoad();
            }
            do {
                runTasks(runner);
            } while (!retired && !virtual && (spinForTask() || awaitSignal()));
        } finally {
            exit(runner);
        }
    }

    /** Runs tasks until none can start or this worker retires. */
    private void runTasks(TaskRunner runner) {
        while (!tryRetireWorker()) {
            Runnable task = runner.takeTask();
            PartitionQueue partition = runner.getPermitPartition();
            if (task == null || partition == null) {
                return;
            }
            try {
                stopSearching();
                signaler.signal();
                while (task != null) {
                    runner.runTask(task, partition);
                    task = takeWithPermit(runner, partition);
                }
            } finally {
                runner.releasePermit(partition);
            }
            if (virtual) {
                return;
            }
            maySpin = true;
        }
    }

    private @Nullable Runnable takeWithPermit(TaskRunner runner, PartitionQueue partition) {
        if (!mayRetainPermit(partition)) {
            return null;
        }
        Runnable task = runner.takeTaskFrom(partition, false);
        return task == null && tuning.spinWithPermit() && mayRetainPermit(partition)
                ? runner.takeTaskFrom(partition, true)
                : task;
    }

    private boolean mayRetainPermit(PartitionQueue partition) {
        int revision = scheduler.getRevision();
        return revision == checkedRevision || recheckPermit(partition, revision);
    }

    private boolean recheckPermit(PartitionQueue partition, int revision) {
        scheduler.signalCapacityAvailable(partition);
        if (virtual || !scheduler.isUncontended(partition) || isRetirementDue()) {
            return false;
        }
        if (!scheduler.isPartitioned() && generation == registry.getGeneration()) {
            checkedRevision = revision;
        }
        return true;
    }

    private boolean spinForTask() {
        tuning.updateLoad();
        if (!maySpin || !tuning.maySpin() || !(holdsSearchToken || signaler.tryBecomeOnlySearcher())) {
            return false;
        }
        holdsSearchToken = true;
        maySpin = false;
        return tuning.spin();
    }

    /** Parks until this worker is woken with a search token. Returns false if it retired instead. */
    private boolean awaitSignal() {
        stopSearching();
        long idleSinceNanos = ticker.readNanos();
        while (true) {
            IdleWorkerStack.Node node = signaler.idleWorkers.push();
            idleNode = node;
            tuning.recordIdle();
            signaler.signal();
            // If a signaling thread has claimed the node, this worker inherits its search token.
            holdsSearchToken = parkUntilSignal(node, idleSinceNanos) || !node.tryCancel();
            idleNode = null;
            if (holdsSearchToken) {
                maySpin = true;
                tuning.recordWakeup(idleSinceNanos);
                return true;
            }
            if (tryRetireWorker()
                    || (getRemainingIdleNanos(idleSinceNanos) <= 0
                            && tryRetireAbove(scheduler.getLimits().minThreads()))) {
                return false;
            }
        }
    }

    /** Returns false if this worker may be due to retire. */
    private boolean parkUntilSignal(IdleWorkerStack.Node node, long idleSinceNanos) {
        while (node.isWaiting()) {
            long nanos = Math.min(getRemainingIdleNanos(idleSinceNanos), registry.getNanosUntilRenewal(generation));
            if (nanos <= 0 || isPoolAboveMaximum()) {
                return false;
            }
            Thread.interrupted();
            WaitQueue.park(signaler, nanos);
        }
        return true;
    }

    // A spare thread needs no timeout: the worker that takes the pool above its minimum will have one.
    private long getRemainingIdleNanos(long idleSinceNanos) {
        PoolLimits limits = scheduler.getLimits();
        return registry.getThreadCount() <= limits.minThreads()
                ? WaitQueue.NO_TIMEOUT
                : limits.maxIdleNanos() - (ticker.readNanos() - idleSinceNanos);
    }

    // A worker releases its permit before it retires, so that no gauge counts more running tasks than threads.
    private boolean isRetirementDue() {
        return isPoolAboveMaximum() || registry.getNanosUntilRenewal(generation) <= 0;
    }

    private boolean isPoolAboveMaximum() {
        return registry.getThreadCount() > scheduler.getLimits().maxThreads();
    }

    /** Retires this worker if the pool is above its maximum or a renewal is due. Returns whether it has retired. */
    private boolean tryRetireWorker() {
        if (!retired && !tryRetireAbove(scheduler.getLimits().maxThreads())) {
            retired = registry.tryRetireForRenewal(generation);
        }
        return retired;
    }

    private boolean tryRetireAbove(int minCount) {
        retired = registry.tryRetireAbove(minCount);
        return retired;
    }

    private void stopSearching() {
        if (holdsSearchToken) {
            holdsSearchToken = false;
            signaler.releaseSearchToken();
        }
    }

    private void exit(@Nullable TaskRunner runner) {
        if (runner != null) {
            registry.deregisterWorker(runner);
        }
        if (idleNode != null) {
            holdsSearchToken = !idleNode.tryCancel();
        }
        stopSearching();
        if (!retired) {
            registry.tryRetireAbove(0);
        }
        signaler.startSpareWorkers();
        signaler.signal();
        tryTerminate.run();
    }
}
