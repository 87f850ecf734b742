package io.surgepool.micrometer;

import static io.surgepool.micrometer.MeterDefinition.defineCounter;
import static io.surgepool.micrometer.MeterDefinition.defineGauge;
import static io.surgepool.micrometer.MeterDefinition.defineTimeGauge;

import io.surgepool.config.Setting.Scope;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RouteStatistics;
import io.surgepool.monitor.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The definitions of all gauges and counters. */
final class MeterCatalog {
    private static final List<MeterDefinition<Statistics>> TASK_METERS = List.of(
            defineGauge("threads.current", Statistics::threads, "Live threads"),
            defineGauge("threads.busy", Statistics::busyThreads, "Threads that are running a task"),
            defineGauge("threads.largest", Statistics::largestThreads, "Peak number of live threads"),
            defineGauge("threads.max", Statistics::maxThreads, "Maximum number of concurrent tasks"),
            defineGauge("threads.stuck", Statistics::stuckThreads, "Threads whose task has exceeded stuckThreshold"),
            defineGauge("queue.size", Statistics::queued, "Tasks waiting for a thread"),
            defineTimeGauge("queue.oldest", Statistics::oldestQueued, "Wait time of the oldest queued task"),
            defineTimeGauge("run.oldest", Statistics::oldestRunning, "Run time of the oldest running task"),
            defineTimeGauge("run.p50", pool -> pool.runTime().p50(), "Median run time of the last minute"),
            defineTimeGauge("run.p99", pool -> pool.runTime().p99(), "99th percentile run time of the last minute"),
            defineTimeGauge("run.max", pool -> pool.runTime().max(), "Maximum run time of the last minute"),
            defineCounter("tasks.completed", Statistics::completed, "Completed tasks, failed ones included"),
            defineCounter("tasks.failed", Statistics::failed, "Tasks that threw"),
            defineCounter("tasks.rejected", Statistics::rejected, "Tasks rejected at submission"),
            defineCounter("tasks.shed", Statistics::shed, "Tasks removed from the queue after maxQueueWait"));

    private static final List<MeterDefinition<Statistics>> REQUEST_METERS = addRejectionCounters(
            List.of(
                    defineGauge("requests.running", pool -> pool.requests().running(), "Requests in the application"),
                    defineGauge("requests.waiting", pool -> pool.requests().waiting(), "Requests waiting for a permit"),
                    defineCounter("requests.completed", pool -> pool.requests().completed(), "Completed requests")),
            "requests.rejected",
            pool -> pool.requests().rejected());

    // A partition starts no threads. Its snapshot repeats these values from its pool.
    private static final List<MeterDefinition<Statistics>> THREAD_START_METERS = List.of(
            defineCounter("threads.started", Statistics::threadsStarted, "Threads that the pool has started"),
            defineCounter("threads.start.failures", Statistics::failedThreadStarts, "Failed thread starts"));

    static final List<MeterDefinition<RouteStatistics>> ROUTE_METERS = addRejectionCounters(
            List.of(
                    defineGauge("route.running", RouteStatistics::running, "Requests in the application"),
                    defineGauge("route.waiting", RouteStatistics::waiting, "Requests waiting for a permit"),
                    defineGauge("route.limit", RouteStatistics::limit, "Current concurrency limit"),
                    defineTimeGauge(
                            "route.oldest", RouteStatistics::oldestRunning, "Run time of the oldest running request"),
                    defineCounter("route.completed", RouteStatistics::completed, "Completed requests")),
            "route.rejected",
            RouteStatistics::rejected);

    private MeterCatalog() {}

    static List<MeterDefinition<Statistics>> listExecutorMeters(Scope scope) {
        List<MeterDefinition<Statistics>> threadStartMeters = scope == Scope.POOL ? THREAD_START_METERS : List.of();
        return Stream.of(TASK_METERS, REQUEST_METERS, threadStartMeters)
                .flatMap(List::stream)
                .toList();
    }

    // Every reason has a series from the start, because rate() misses the first increase of a new series.
    private static <S> List<MeterDefinition<S>> addRejectionCounters(
            List<MeterDefinition<S>> definitions, String name, Function<S, Map<RejectionReason, Long>> getter) {
        Stream<MeterDefinition<S>> counters = Arrays.stream(RejectionReason.values())
                .map(reason -> MeterDefinition.<S>defineCounter(
                                name,
                                snapshot -> getter.apply(snapshot).getOrDefault(reason, 0L),
                                "Requests that did not reach the application")
                        .withTag("reason", reason.getLabel()));
        return Stream.concat(definitions.stream(), counters).toList();
    }
}
