package io.surgepool.internal.engine;

import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.internal.bridge.RequestSource;
import io.surgepool.internal.partition.PartitionQueue;

/** The server adapter's view of one partition. */
public record PartitionControl(PoolEngine engine, PartitionQueue partition) implements ExecutorControl {
    @Override
    public void setRequestSource(RequestSource source) {
        partition.metrics.setRequestSource(source);
    }

    @Override
    public boolean isSaturated() {
        return engine.scheduler.isAtConcurrencyLimit(partition)
                || (engine.registry.isStartFailing()
                        && engine.scheduler.getRunningCount() >= engine.registry.getThreadCount());
    }

    @Override
    public int getMaxConcurrency() {
        long reservedByOthers = engine.scheduler.sum(other -> other == partition ? 0 : other.getReservedThreads());
        return Math.clamp(engine.scheduler.getLimits().maxThreads() - reservedByOthers, 1, partition.getMaxThreads());
    }

    @Override
    public long getOldestQueueWaitNanos() {
        return Math.max(0, partition.tasks.getOldestWaitNanos(engine.ticker.readNanos()));
    }

    @Override
    public void addConfigurationListener(Runnable listener) {
        partition.configurationListeners.add(listener);
    }

    @Override
    public void recordQueueWait(long waitNanos) {
        partition.metrics.queueWaits.record((int) Thread.currentThread().threadId(), waitNanos, 1);
    }

    @Override
    public void recordRunTime(long runNanos) {
        partition.metrics.runTimes.record((int) Thread.currentThread().threadId(), runNanos, 1);
    }

    @Override
    public void signalRejection() {
        engine.maintenanceLoop.wakeIfIdle();
    }
}
