package io.surgepool.internal.diagnostics;

import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.internal.worker.RunningTask;
import io.surgepool.monitor.RouteStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The pool's Flight Recorder events. */
final class JfrEvents {
    private static final int MAX_ROUTE_EVENTS = 20;

    // A runtime image may omit the module.
    private static final boolean AVAILABLE =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private JfrEvents() {}

    static void emitSaturated(PartitionQueue partition) {
        if (AVAILABLE && FlightRecorder.isInitialized()) {
            new Saturated(partition).commit();
        }
    }

    static void emitStuckTasks(List<RunningTask> tasks) {
        if (AVAILABLE && FlightRecorder.isInitialized()) {
            Map<Thread, RouteKey> routes = ThreadReportBuilder.findRoutes(tasks);
            tasks.forEach(task -> new StuckTask(task, routes.get(task.thread())).commit());
        }
    }

    /** Emits an event for each of the routes with the most running and waiting requests. */
    static void emitRoutes(PartitionQueue partition) {
        if (AVAILABLE
                && FlightRecorder.isInitialized()
                && EventType.getEventType(RouteLoad.class).isEnabled()) {
            partition.metrics.getRequestStatistics().routes().stream()
                    .limit(MAX_ROUTE_EVENTS)
                    .forEach(route -> new RouteLoad(partition.name, route).commit());
        }
    }

    @Name("io.surgepool.Saturated")
    @Label("Pool Saturated")
    @Description("A pool or partition is at its concurrency limit, and work waits or is rejected")
    @Category("Surgepool")
    @StackTrace(false)
    static final class Saturated extends Event {
        @Label("Executor")
        String executor;

        @Label("Busy Threads")
        int busyThreads;

        @Label("Queued Tasks")
        int queued;

        Saturated(PartitionQueue partition) {
            executor = partition.name;
            busyThreads = partition.getRunningCount();
            queued = partition.getWaitingCount();
        }
    }

    @Name("io.surgepool.StuckTask")
    @Label("Stuck Task")
    @Description("A task has run for longer than stuckThreshold")
    @Category("Surgepool")
    @StackTrace(false)
    static final class StuckTask extends Event {
        @Label("Executor")
        String executor;

        @Label("Worker")
        Thread worker;

        @Label("Route")
        String route;

        @Label("Running For")
        @Timespan
        long runningFor;

        StuckTask(RunningTask task, @Nullable RouteKey routeKey) {
            executor = task.partition().name;
            worker = task.thread();
            route = Objects.toString(routeKey, "");
            runningFor = task.runningNanos();
        }
    }

    @Name("io.surgepool.RouteLoad")
    @Label("Route Load")
    @Description("The requests of one route, once a second. The fields named rejected are running totals")
    @Category("Surgepool")
    @StackTrace(false)
    static final class RouteLoad extends Event {
        String executor;
        String application;
        String route;
        int running;
        int waiting;
        int limit;

        @Timespan
        long oldestRunning;

        long rejectedQueueFull;
        long rejectedQueueTimeout;
        long rejectedClientDisconnected;
        long rejectedConnectionLimit;
        long rejectedMemoryLimit;
        long rejectedShutdown;

        RouteLoad(String partitionName, RouteStatistics statistics) {
            executor = partitionName;
            application = statistics.application();
            route = new RouteKey(application, statistics.method(), statistics.template()).toString();
            running = statistics.running();
            waiting = statistics.waiting();
            limit = statistics.limit();
            oldestRunning = statistics.oldestRunning().toNanos();
            statistics.rejected().forEach((reason, count) -> {
                switch (reason) {
                    case QUEUE_FULL -> rejectedQueueFull = count;
                    case QUEUE_TIMEOUT -> rejectedQueueTimeout = count;
                    case CLIENT_DISCONNECTED -> rejectedClientDisconnected = count;
                    case CONNECTION_LIMIT -> rejectedConnectionLimit = count;
                    case MEMORY_LIMIT -> rejectedMemoryLimit = count;
                    case SHUTDOWN -> rejectedShutdown = count;
                }
            });
        }
    }
}
