package io.surgepool.bench.incident;

import static io.surgepool.bench.report.Target.atLeast;
import static io.surgepool.bench.report.Target.atMost;

import io.surgepool.bench.incident.Incident.Workload;
import io.surgepool.bench.report.Target;
import io.surgepool.bench.server.RequestLog;
import io.surgepool.bench.server.RequestResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The schedules and targets of the incidents. Each begins with normal traffic, unless it has no incident. */
final class IncidentWorkloads {
    static final int HANG_MILLIS = 3_600_000;
    static final int SMALL_THREAD_COUNT = 16;

    private static final String QUOTE = "/quote/{id}?";
    private static final String CATALOG = "/catalog/{id}?";
    private static final int WORK_MILLIS = 80;
    private static final String QUERY = "query=" + WORK_MILLIS;
    private static final double DATABASE_CAPACITY = IncidentServlet.CONNECTION_COUNT * 1000.0 / WORK_MILLIS;
    private static final double SMALL_POOL_CAPACITY = SMALL_THREAD_COUNT * 1000.0 / WORK_MILLIS;
    private static final int CPU_MILLIS = 25;
    /** Two pools that behave alike differ by about this much in one trial. */
    private static final Target NO_SLOWER = atMost(1.05);

    private IncidentWorkloads() {}

    private static double getNormalSeconds(double seconds) {
        return Math.min(3, seconds);
    }

    /** A run too short for a target's convergence time is measured over its last 40%. */
    private static double limitConvergenceSeconds(double targetSeconds, double seconds) {
        return Math.min(targetSeconds, 0.6 * seconds);
    }

    private static String formatSince(String name, double seconds) {
        return "%s, from %.1f s".formatted(name, seconds);
    }

    static Workload createSlowRoute(int slowMillis) {
        return (driver, seconds) -> {
            double start = getNormalSeconds(seconds);
            double end = start + seconds;
            driver.addPoissonArrivals(CATALOG + "sleep=50", 0, end, 150);
            driver.addPoissonArrivals(QUOTE + "sleep=50", 0, start, 150);
            driver.addPoissonArrivals(QUOTE + "sleep=" + slowMillis, start, end, 150);
            RequestLog catalog = driver.sendRequests().filterByPath("/catalog");
            RequestLog during = catalog.filterByArrival(start, end);
            // The first third includes starting threads and loading classes.
            double normalP99 = catalog.filterByArrival(start / 3, start).computeServedLatencyMillis(0.99);
            double p99 = during.computeLatencyMillis(0.99);
            return List.of(
                    new Measurement("other route served %", during.computeServedPercent(), atLeast(99.5)),
                    new Measurement("its p99 ms", p99),
                    new Measurement("its p99 / normal", p99 / normalP99, atMost(2)));
        };
    }

    static Workload createDatabaseOverload(int factor) {
        return createOverload(QUERY, DATABASE_CAPACITY, factor, 5, atLeast(90), atMost(4 * WORK_MILLIS), true);
    }

    static Workload createCpuOverload(int factor) {
        return createOverload("cpu=" + CPU_MILLIS, 1000.0 / CPU_MILLIS, factor, 5, atLeast(90), atMost(320), false);
    }

    /** The first timeouts come after 1 s, so the result counts from 2 s, and a shorter run is enough. */
    static Workload createThreadOverload(int factor) {
        Workload workload = createOverload(
                "sleep=" + WORK_MILLIS, SMALL_POOL_CAPACITY, factor, 2, atLeast(95), atMost(3 * WORK_MILLIS), false);
        return (driver, seconds) -> workload.measure(driver, 0.6 * seconds);
    }

    private static Workload createOverload(
            String query,
            double capacity,
            int factor,
            double convergenceSeconds,
            Target goodput,
            Target p99,
            boolean hasOtherRoute) {
        return (driver, seconds) -> {
            double start = getNormalSeconds(seconds);
            double end = start + seconds;
            double delay = limitConvergenceSeconds(convergenceSeconds, seconds);
            driver.addPoissonArrivals(QUOTE + query, 0, start, capacity / 2);
            driver.addPoissonArrivals(QUOTE + query, start, end, capacity * factor);
            if (hasOtherRoute) {
                driver.addPoissonArrivals(CATALOG + "sleep=10", 0, end, 30);
            }
            RequestLog log = driver.sendRequests();
            RequestLog quote = log.filterByPath("/quote");
            // By the time of the response, as goodput is: the backlog that drains after the load ends is left out.
            RequestLog converged =
                    quote.filter(result -> result.getEndSeconds() >= start + delay && result.getEndSeconds() < end);
            List<Measurement> measurements = List.of(
                    new Measurement(
                            formatSince("goodput %", delay),
                            100 * quote.computeServedPerSecond(start + delay, end) / capacity,
                            goodput),
                    new Measurement("p99 ms of served", converged.computeServedLatencyMillis(0.99), p99),
                    new Measurement(
                            "other route's p99 ms",
                            log.filterByPath("/catalog")
                                    .filterByArrival(start, end)
                                    .computeLatencyMillis(0.99)));
            return hasOtherRoute ? measurements : measurements.subList(0, 2);
        };
    }

    /** @param degradedQuery a query that costs five times as much as {@link #QUERY} */
    static Workload createCapacityChange(String degradedQuery) {
        return (driver, seconds) -> {
            double fall = getNormalSeconds(seconds);
            double recovery = fall + seconds;
            double end = recovery + seconds;
            double delay = limitConvergenceSeconds(6, seconds);
            driver.addPoissonArrivals(QUOTE + QUERY, 0, fall, DATABASE_CAPACITY / 2);
            driver.addPoissonArrivals(QUOTE + degradedQuery, fall, recovery, DATABASE_CAPACITY * 1.5);
            driver.addPoissonArrivals(QUOTE + QUERY, recovery, end, DATABASE_CAPACITY * 1.5);
            RequestLog log = driver.sendRequests();
            return List.of(
                    new Measurement(
                            formatSince("goodput % after the fall", delay),
                            100 * log.computeServedPerSecond(fall + delay, recovery) / (DATABASE_CAPACITY / 5),
                            atLeast(90)),
                    new Measurement(
                            formatSince("goodput % after the recovery", delay),
                            100 * log.computeServedPerSecond(recovery + delay, end) / DATABASE_CAPACITY,
                            atLeast(90)));
        };
    }

    /** The lighter route has a quarter of the demand. It starves if it gets less than a fifth of the capacity. */
    static List<Measurement> measureSharedDatabase(LoadDriver driver, double seconds) throws IOException {
        double start = getNormalSeconds(seconds);
        double end = start + seconds;
        double converged = start + limitConvergenceSeconds(5, seconds);
        driver.addPoissonArrivals(QUOTE + QUERY, 0, start, DATABASE_CAPACITY / 4);
        driver.addPoissonArrivals(CATALOG + QUERY, 0, start, DATABASE_CAPACITY / 4);
        driver.addPoissonArrivals(QUOTE + QUERY, start, end, DATABASE_CAPACITY * 2.25);
        driver.addPoissonArrivals(CATALOG + QUERY, start, end, DATABASE_CAPACITY * 0.75);
        RequestLog log = driver.sendRequests();
        double heavy = 100 * log.filterByPath("/quote").computeServedPerSecond(converged, end) / DATABASE_CAPACITY;
        double light = 100 * log.filterByPath("/catalog").computeServedPerSecond(converged, end) / DATABASE_CAPACITY;
        return List.of(
                new Measurement(formatSince("goodput %", converged - start), heavy + light, atLeast(90)),
                new Measurement("of which the heavy route", heavy, atLeast(20)),
                new Measurement("of which the light route", light, atLeast(20)));
    }

    static List<Measurement> measureMixedLatencies(LoadDriver driver, double seconds) throws IOException {
        driver.addPoissonArrivals(CATALOG + "sleep=2", 0, seconds, 200);
        driver.addPoissonArrivals(QUOTE + "sleep=500", 0, seconds, 100);
        return measureHealthyLoad(driver.sendRequests());
    }

    static List<Measurement> measureBurst(LoadDriver driver, double seconds) throws IOException {
        driver.addBurst(QUOTE + "sleep=1000", 0, 0.25, LocalServer.DEFAULT_THREAD_COUNT * 7 / 2);
        return measureHealthyLoad(driver.sendRequests(Duration.ofSeconds(10), 0));
    }

    private static List<Measurement> measureHealthyLoad(RequestLog log) {
        double meanMillis = log.filter(RequestResult::isServed).results().stream()
                .mapToDouble(RequestResult::latencyMillis)
                .average()
                .orElse(Double.POSITIVE_INFINITY);
        return List.of(
                new Measurement("served %", log.computeServedPercent(), atLeast(100)),
                new Measurement("rejected", log.count(RequestResult::isRejected), atMost(0)),
                new Measurement("mean of served / stock", meanMillis, NO_SLOWER, true),
                new Measurement("p99 of served / stock", log.computeServedLatencyMillis(0.99), NO_SLOWER, true));
    }

    static List<Measurement> measureRetryStorm(LoadDriver driver, double seconds) throws IOException {
        double triggerStart = 1;
        double triggerEnd = triggerStart + 0.3 * seconds;
        double end = triggerEnd + 0.6 * seconds;
        String uri = QUOTE + "sleep=" + WORK_MILLIS;
        driver.addPoissonArrivals(uri, 0, end, SMALL_POOL_CAPACITY * 0.6);
        driver.addPoissonArrivals(uri, triggerStart, triggerEnd, SMALL_POOL_CAPACITY * 2.4);
        RequestLog log = driver.sendRequests(LoadDriver.CLIENT_TIMEOUT, 2);
        return List.of(
                new Measurement("recovery s", log.computeRecoverySeconds(triggerEnd, end), atMost(3)),
                new Measurement(
                        "first attempts served after the trigger %",
                        log.filterByArrival(triggerEnd, end)
                                .filter(result -> result.retryCount() == 0)
                                .computeServedPercent()));
    }
}
