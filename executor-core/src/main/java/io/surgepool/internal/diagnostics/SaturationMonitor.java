package io.surgepool.internal.diagnostics;

import io.surgepool.config.Setting;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.worker.RunningTask;
import io.surgepool.internal.worker.WorkerRegistry;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Reports rejections, partitions that stay full, and stuck tasks, in the log and in JFR. Only the maintenance loop calls
 * it. Logging and stack traces are slow, so they run on {@code reportExecutor}.
 */
public final class SaturationMonitor {
    private static final long FULL_REPORT_DELAY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long REPORT_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long ROUTE_EVENT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_LOGGED_GROUPS = 10;

    private final PartitionScheduler scheduler;
    private final WorkerRegistry registry;
    private final StuckTaskDetector stuckTasks;
    private final Executor reportExecutor;
    private final Map<PartitionQueue, OverloadLogger> overloadLoggers = new HashMap<>();
    private final Map<PartitionQueue, Long> fullSinceNanos = new HashMap<>();
    private Set<Thread> stuckThreads = Set.of();
    private boolean stuckReportPending;
    private long nextReportNanos;
    private long nextRouteEventNanos;

    public SaturationMonitor(
            PartitionScheduler scheduler,
            WorkerRegistry registry,
            StuckTaskDetector stuckTasks,
            Executor reportExecutor,
            long nowNanos) {
        this.scheduler = scheduler;
        this.registry = registry;
        this.stuckTasks = stuckTasks;
        this.reportExecutor = reportExecutor;
        nextReportNanos = nowNanos;
        nextRouteEventNanos = nowNanos;
    }

    public void runChecks(long nowNanos) {
        List<PartitionQueue> partitions = scheduler.getPartitions();
        List<RunningTask> running = registry.sampleRunningTasks(scheduler.getRoot());
        overloadLoggers.keySet().retainAll(partitions);
        fullSinceNanos.keySet().retainAll(partitions);
        partitions.forEach(partition -> checkSaturation(partition, running, nowNanos));
        checkStuckTasks(running);
        if (nowNanos - nextRouteEventNanos >= 0) {
            nextRouteEventNanos = nowNanos + ROUTE_EVENT_INTERVAL_NANOS;
            partitions.forEach(JfrEvents::emitRoutes);
        }
        if (nowNanos - nextReportNanos >= 0) {
            reportIfDue(nowNanos);
        }
    }

    public boolean isAnyOverloaded() {
        return overloadLoggers.values().stream().anyMatch(OverloadLogger::isOverloaded);
    }

    // A backlog alone can be short tasks on one worker, so becoming full requires every permit to be in use. Staying
    // full requires only the backlog, because permits are briefly free between tasks.
    private void checkSaturation(PartitionQueue partition, List<RunningTask> running, long nowNanos) {
        boolean rejecting = overloadLoggers
                .computeIfAbsent(partition, _ -> new OverloadLogger(partition, reportExecutor))
                .update(running, nowNanos);
        boolean limited = rejecting || partition.metrics.getQueueSizeAdjustment() > 0;
        if (!limited && !scheduler.hasBacklog(partition)) {
            fullSinceNanos.remove(partition);
        } else if ((limited || scheduler.isAtConcurrencyLimit(partition))
                && fullSinceNanos.putIfAbsent(partition, nowNanos) == null) {
            JfrEvents.emitSaturated(partition);
        }
    }

    private void checkStuckTasks(List<RunningTask> running) {
        List<RunningTask> stuck = stuckTasks.selectStuckTasks(running);
        List<RunningTask> newlyStuck = stuck.stream()
                .filter(task -> !stuckThreads.contains(task.thread()))
                .toList();
        JfrEvents.emitStuckTasks(newlyStuck);
        stuckThreads = stuck.stream().map(RunningTask::thread).collect(Collectors.toSet());
        stuckReportPending = !newlyStuck.isEmpty() || (stuckReportPending && !stuck.isEmpty());
    }

    private void reportIfDue(long nowNanos) {
        if (stuckReportPending) {
            stuckReportPending = false;
            String threshold = scheduler.getRoot().getSettings().format(Setting.STUCK_THRESHOLD);
            report(
                    scheduler.getRoot(),
                    "has " + stuckThreads.size() + " task(s) running for more than " + threshold,
                    nowNanos);
            return;
        }
        for (Map.Entry<PartitionQueue, Long> full : fullSinceNanos.entrySet()) {
            long fullNanos = nowNanos - full.getValue();
            if (fullNanos >= FULL_REPORT_DELAY_NANOS) {
                long seconds = TimeUnit.NANOSECONDS.toSeconds(fullNanos);
                int waitingCount = full.getKey().getWaitingCount();
                report(
                        full.getKey(),
                        "has been full for " + seconds + " s, with " + waitingCount + " queued",
                        nowNanos);
                return;
            }
        }
    }

    private void report(PartitionQueue partition, String summary, long nowNanos) {
        nextReportNanos = nowNanos + REPORT_INTERVAL_NANOS;
        reportExecutor.execute(() -> {
            // A partition may be full because of what the others run, so the whole pool is listed.
            String groups =
                    ThreadReportBuilder.build(registry.sampleRunningTasks(scheduler.getRoot())).groups().stream()
                            .limit(MAX_LOGGED_GROUPS)
                            .map(group -> System.lineSeparator() + "  " + group)
                            .collect(Collectors.joining());
            partition.logger.log(Level.WARNING, summary + ":" + groups, null);
        });
    }
}
