package io.surgepool.internal.diagnostics;

import io.surgepool.internal.metrics.DurationRecorder;
import io.surgepool.internal.metrics.SlidingWindowHistogram;
import io.surgepool.internal.metrics.TaskCounts;
import io.surgepool.internal.metrics.TaskMetrics;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.util.Ticker;
import io.surgepool.internal.worker.RunningTask;
import io.surgepool.internal.worker.WorkerRegistry;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.monitor.Statistics;
import io.surgepool.monitor.ThreadReport;
import io.surgepool.monitor.Timing;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Reads the statistics of a partition, or of the root partition together with all others. */
public record StatisticsCollector(
        PartitionScheduler scheduler,
        WorkerRegistry registry,
        StuckTaskDetector stuckTasks,
        Ticker ticker,
        PartitionQueue partition) {
    public int getThreadCount() {
        return partition.isRoot() ? registry.getThreadCount() : partition.getRunningCount();
    }

    public int getPeakThreadCount() {
        return partition.isRoot() ? registry.getPeakThreadCount() : partition.getPeakRunningCount();
    }

    public int getBusyThreadCount() {
        // A worker can retire between the two reads.
        return Math.min(sum(PartitionQueue::getRunningCount), registry.getThreadCount());
    }

    public int getWaitingCount() {
        return sum(PartitionQueue::getWaitingCount);
    }

    public int getInFlightCount() {
        return sum(each -> Math.max(0, each.tasks.getInFlightCount() + each.metrics.getQueueSizeAdjustment()));
    }

    public TaskCounts getCounts() {
        return partition.isRoot() ? scheduler.getTotalCounts() : partition.getCounts();
    }

    public Statistics createSnapshot() {
        TaskCounts counts = getCounts();
        List<RunningTask> running = registry.sampleRunningTasks(partition);
        RequestStatistics ownRequests = partition.metrics.getRequestStatistics();
        long oldestWaitNanos = 0;
        for (PartitionQueue each : scheduler.getScope(partition)) {
            RequestStatistics requests = each == partition ? ownRequests : each.metrics.getRequestStatistics();
            oldestWaitNanos = Math.max(oldestWaitNanos, requests.oldestWaiting().toNanos());
            oldestWaitNanos = Math.max(oldestWaitNanos, each.tasks.getOldestWaitNanos(ticker.readNanos()));
        }
        return new Statistics(
                partition.name,
                getThreadCount(),
                getBusyThreadCount(),
                getPeakThreadCount(),
                partition.getMaxThreads(),
                stuckTasks.selectStuckTasks(running).size(),
                getWaitingCount(),
                Duration.ofNanos(oldestWaitNanos),
                counts.completed(),
                counts.failed(),
                counts.rejected(),
                counts.shed(),
                registry.getStartedCount(),
                registry.getFailedStartCount(),
                summarize(metrics -> metrics.queueWaits),
                summarize(metrics -> metrics.runTimes),
                Duration.ofNanos(running.stream()
                        .mapToLong(RunningTask::runningNanos)
                        .max()
                        .orElse(0)),
                ownRequests);
    }

    public ThreadReport createThreadReport() {
        return ThreadReportBuilder.build(registry.sampleRunningTasks(partition));
    }

    private Timing summarize(Function<TaskMetrics, DurationRecorder> selector) {
        return SlidingWindowHistogram.summarize(scheduler.getScope(partition).stream()
                .map(each -> selector.apply(each.metrics).histogram())
                .toList());
    }

    private int sum(ToLongFunction<PartitionQueue> function) {
        return Math.clamp(
                partition.isRoot() ? scheduler.sum(function) : function.applyAsLong(partition), 0, Integer.MAX_VALUE);
    }
}
