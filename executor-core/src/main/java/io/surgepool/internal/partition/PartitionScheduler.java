package io.surgepool.internal.partition;

import io.surgepool.config.Setting;
import io.surgepool.internal.limit.AdaptiveQueueTimeout;
import io.surgepool.internal.metrics.TaskCounts;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue.Position;
import io.surgepool.internal.tuning.LoadSource;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Divides {@code maxThreads} permits among the partitions, and selects each worker's next task. A worker holds one of
 * a partition's permits while it runs that partition's tasks.
 *
 * <p>A partition gets a permit while it is below its {@code maxThreads}, and either below its {@code reservedThreads}
 * or an unreserved permit is free. Permits are acquired under one lock, which only workers use, so reservations are
 * exact. They are released without it, by a worker that then polls again. With only the root partition, the thread
 * count is the only limit and no lock is used.
 */
public final class PartitionScheduler implements LoadSource {
    private final PartitionQueue root;
    private final Runnable tryTerminate;
    private final ReentrantLock permitLock = new ReentrantLock();
    private final AtomicInteger revision = new AtomicInteger();
    private volatile PartitionQueue[] partitions;
    private volatile PoolLimits limits;
    private long turnCount;
    private TaskCounts removedPartitionCounts = new TaskCounts(0, 0, 0, 0);

    /** {@code tryTerminate} is called whenever a closed partition may have become empty. */
    public PartitionScheduler(PartitionQueue root, Runnable tryTerminate) {
        this.root = root;
        this.tryTerminate = tryTerminate;
        partitions = new PartitionQueue[] {root};
        limits = PoolLimits.of(root.getSettings());
    }

    public PartitionQueue getRoot() {
        return root;
    }

    public boolean isPartitioned() {
        return partitions.length > 1;
    }

    public List<PartitionQueue> getPartitions() {
        return List.of(partitions);
    }

    /** Returns the partitions to which an operation on {@code partition} applies: all of them for the root. */
    public List<PartitionQueue> getScope(PartitionQueue partition) {
        return partition.isRoot() ? getPartitions() : List.of(partition);
    }

    public synchronized void add(PartitionQueue partition) {
        partitions =
                Stream.concat(Arrays.stream(partitions), Stream.of(partition)).toArray(PartitionQueue[]::new);
    }

    public synchronized void remove(PartitionQueue partition) {
        if (getPartitions().contains(partition)) {
            TaskCounts counts = removedPartitionCounts.plus(partition.getCounts());
            partitions = Arrays.stream(partitions)
                    .filter(other -> other != partition)
                    .toArray(PartitionQueue[]::new);
            removedPartitionCounts = counts;
        }
    }

    /** Returns the whole pool's counts, which do not decrease when a partition is removed. */
    public synchronized TaskCounts getTotalCounts() {
        return Arrays.stream(partitions)
                .map(PartitionQueue::getCounts)
                .reduce(removedPartitionCounts, TaskCounts::plus);
    }

    public PoolLimits getLimits() {
        return limits;
    }

    public void setLimits(PoolLimits limits) {
        this.limits = limits;
    }

    /** Increases after each change that a permit holder must check: limits, partitions, renewal and shutdown. */
    public int getRevision() {
        return revision.get();
    }

    public void incrementRevision() {
        revision.incrementAndGet();
    }

    /** Takes the next task that may start, acquires a permit for it, and passes its partition to the holder. */
    public @Nullable Runnable take(Position position, Consumer<PartitionQueue> permitHolder) {
        if (!isPartitioned()) {
            return takeFrom(root, position, permitHolder);
        }
        permitLock.lock();
        try {
            for (PartitionQueue next = selectNextPartition(); next != null; next = selectNextPartition()) {
                Runnable task = takeFrom(next, position, permitHolder);
                if (task != null) {
                    next.lastTurn = ++turnCount;
                    return task;
                }
            }
            return null;
        } finally {
            permitLock.unlock();
        }
    }

    private static @Nullable Runnable takeFrom(
            PartitionQueue partition, Position position, Consumer<PartitionQueue> permitHolder) {
        Runnable task = partition.tasks.take(position);
        if (task != null) {
            partition.acquirePermit();
            permitHolder.accept(partition);
        }
        return task;
    }

    /** Of the partitions that could start a task, returns the one with the fewest unreserved permits; ties rotate. */
    private @Nullable PartitionQueue selectNextPartition() {
        PartitionQueue[] snapshot = partitions;
        boolean unreservedPermitFree = countUnreservedInUse(snapshot) < countUnreserved(snapshot);
        PartitionQueue best = null;
        long bestExcess = Long.MAX_VALUE;
        for (PartitionQueue partition : snapshot) {
            int runningCount = partition.getRunningCount();
            long excess = (long) runningCount - partition.getReservedThreads();
            if ((excess < 0 || unreservedPermitFree)
                    && runningCount < partition.getMaxThreads()
                    && (best == null
                            || excess < bestExcess
                            || (excess == bestExcess && partition.lastTurn < best.lastTurn))
                    && partition.tasks.hasTask()) {
                best = partition;
                bestExcess = excess;
            }
        }
        return best;
    }

    public void releasePermit(PartitionQueue partition) {
        partition.releasePermit();
        signalCapacityAvailable(partition);
    }

    /** Accounts for a task that was taken from the queue and will not run. Every removal ends here. */
    public void recordRemoval(PartitionQueue partition) {
        partition.tasks.recordRemoval();
        signalCapacityAvailable(partition);
    }

    /** A finished task can free capacity in any partition, and can be the last one of a closed partition. */
    public void signalCapacityAvailable(PartitionQueue partition) {
        if (isPartitioned()) {
            wakeProducers();
        }
        if (partition.isClosed()) {
            tryTerminate.run();
        }
    }

    public void wakeProducers() {
        for (PartitionQueue partition : partitions) {
            partition.tasks.producers.wakeOne();
        }
    }

    /** Returns whether a holder of this partition's permit may keep it for the partition's next task. */
    public boolean isUncontended(PartitionQueue current) {
        PartitionQueue[] snapshot = partitions;
        if (snapshot.length == 1) {
            return true;
        }
        for (PartitionQueue partition : snapshot) {
            if (partition != current && partition.tasks.hasTask()) {
                return false;
            }
        }
        // The limits may have been lowered since the permit was acquired.
        return current.getRunningCount() <= current.getMaxThreads()
                && countUnreservedInUse(snapshot) <= countUnreserved(snapshot);
    }

    /** Returns how many of this partition's tasks could run at once, given the demand of the others. */
    public long getPermitCount(PartitionQueue current) {
        PartitionQueue[] snapshot = partitions;
        if (snapshot.length == 1) {
            return current.getMaxThreads();
        }
        long freeCount = countUnreserved(snapshot);
        for (PartitionQueue partition : snapshot) {
            if (partition != current) {
                freeCount -= Math.max(0, getDemand(partition) - partition.getReservedThreads());
            }
        }
        return Math.min(
                current.getMaxThreads(),
                Math.max(current.getRunningCount(), current.getReservedThreads() + Math.max(0, freeCount)));
    }

    /** Returns permits plus queue capacity, so that a task for which a thread is free uses no capacity. */
    public long getMaxInFlight(PartitionQueue partition) {
        int capacity = partition.getCapacity();
        return capacity == Setting.UNBOUNDED ? ChunkedTaskQueue.NO_LIMIT : getPermitCount(partition) + capacity;
    }

    /** Returns whether there are more tasks than permits, so that waking every worker would not empty the queue. */
    public boolean hasBacklog(PartitionQueue partition) {
        return partition.tasks.getInFlightCount() > getPermitCount(partition);
    }

    public boolean isAtConcurrencyLimit(PartitionQueue partition) {
        return partition.getRunningCount() >= getPermitCount(partition);
    }

    @Override
    public long getDemand() {
        PartitionQueue[] snapshot = partitions;
        long reserved = 0;
        long unreserved = 0;
        for (PartitionQueue partition : snapshot) {
            long demand = getDemand(partition);
            reserved += Math.min(demand, partition.getReservedThreads());
            unreserved += Math.max(0, demand - partition.getReservedThreads());
        }
        return reserved + Math.min(unreserved, Math.max(countUnreserved(snapshot), countUnreservedInUse(snapshot)));
    }

    // The running count can exceed maxThreads after that was lowered.
    private static long getDemand(PartitionQueue partition) {
        return Math.min(
                partition.tasks.getInFlightCount(), Math.max(partition.getMaxThreads(), partition.getRunningCount()));
    }

    private long countUnreserved(PartitionQueue[] snapshot) {
        long count = limits.maxThreads();
        for (PartitionQueue partition : snapshot) {
            count -= partition.getReservedThreads();
        }
        return count;
    }

    private static long countUnreservedInUse(PartitionQueue[] snapshot) {
        long count = 0;
        for (PartitionQueue partition : snapshot) {
            count += Math.max(0, partition.getRunningCount() - partition.getReservedThreads());
        }
        return count;
    }

    @Override
    public boolean hasStartableTask() {
        return isPartitioned() ? selectNextPartition() != null : root.tasks.hasTask();
    }

    @Override
    public int getRunningCount() {
        int count = 0;
        for (PartitionQueue partition : partitions) {
            count += partition.getRunningCount();
        }
        return count;
    }

    @Override
    public long getFinishedCount() {
        return sum(partition -> partition.tasks.getFinishedCount());
    }

    @Override
    public long getTotalRunNanos() {
        return sum(partition -> partition.metrics.totalRunNanos.sum());
    }

    @Override
    public long getOldestWaitNanos(long nowNanos) {
        long oldestNanos = -1;
        for (PartitionQueue partition : partitions) {
            oldestNanos = Math.max(oldestNanos, partition.tasks.getOldestWaitNanos(nowNanos));
        }
        return oldestNanos;
    }

    @Override
    public boolean hasQueueTimeout() {
        return sum(partition -> partition.getMaxWaitNanos() == AdaptiveQueueTimeout.OFF ? 0 : 1) > 0;
    }

    @Override
    public boolean isTerminated() {
        return root.isTerminated();
    }

    public long sum(ToLongFunction<PartitionQueue> function) {
        long sum = 0;
        for (PartitionQueue partition : partitions) {
            sum += function.applyAsLong(partition);
        }
        return sum;
    }
}
