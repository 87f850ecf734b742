package io.surgepool.internal.limit;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds routes that are overloaded behind a bottleneck: their run time has grown, and requests arrive faster than they
 * complete. A saturated CPU, or most requests parked on one pool or lock, shows the bottleneck directly. Without that,
 * throughput must have stopped rising under a load that a plain pool would not keep up with. Not thread-safe.
 */
final class CongestionDetector {
    private static final double MIN_INFLATION = 2.5;
    private static final int MIN_CONCURRENCY = 8;
    private static final int MAX_REFERENCE_PERMITS = 200;
    private static final double MIN_WINDOW_SECONDS = 0.2;
    private static final int MIN_WINDOW_COMPLETIONS = 10;
    private static final double MIN_OVERLOAD_BEFORE_SATURATION = 1.4;
    private static final double MAX_THROUGHPUT_GROWTH = 1.15;
    private static final double OVERLOAD_MEMORY_SECONDS = 3;
    private static final double MAX_COMPLETION_GAP_SECONDS = 1;

    /** Without a baseline from a lower concurrency, the only evidence is the overload itself, so it has to last. */
    private static final double MIN_BLIND_DELAY_SECONDS = 4;

    private static final double MAX_BLIND_DELAY_SECONDS = 600;

    /**
     * @param baselineSeconds the routes' unloaded run time, or infinity if it is unknown
     * @param clientsTimeOut whether requests run for longer than clients wait, so that no answer reaches anyone
     */
    record Congestion(
            List<RouteLoad> routes,
            int running,
            double throughput,
            double runSeconds,
            double baselineSeconds,
            boolean clientsTimeOut) {
        /** Derives both run times by Little's law, since completions lag behind a queue that grows. */
        Congestion withUnblockedCount(double meanUnblockedCount) {
            return new Congestion(
                    routes, running, throughput, running / throughput, meanUnblockedCount / throughput, clientsTimeOut);
        }
    }

    /** Sums over an interval. */
    private static final class Totals {
        double seconds;
        double runningSeconds;
        double contendingSeconds;
        double arrivalCount;
        double completionCount;

        void add(Totals other, double decay) {
            seconds = seconds * decay + other.seconds;
            runningSeconds = runningSeconds * decay + other.runningSeconds;
            contendingSeconds = contendingSeconds * decay + other.contendingSeconds;
            arrivalCount = arrivalCount * decay + other.arrivalCount;
            completionCount = completionCount * decay + other.completionCount;
        }

        boolean isFallingBehind() {
            return arrivalCount > completionCount + 2 * Math.sqrt(completionCount);
        }

        boolean isMostlyContending() {
            return 2 * contendingSeconds >= runningSeconds;
        }

        double getMeanUnblockedCount() {
            return (runningSeconds - contendingSeconds) / seconds;
        }

        double getThroughput() {
            return completionCount / seconds;
        }
    }

    private Totals window = new Totals();

    /** The earlier windows of the present overload. */
    private Totals overload = new Totals();

    private double overloadSeconds;
    private double blindDelaySeconds = MIN_BLIND_DELAY_SECONDS;

    /** Returns whether a route should join a limit that already exists. A route with few requests loses little by it. */
    static boolean sharesCongestion(RouteLoad load) {
        return load.sample.completionCount() > 0
                && (isSlowedDown(load)
                        ? load.isFallingBehind() || load.sample.running() <= MIN_CONCURRENCY
                        : clientsTimeOut(load));
    }

    /** Returns whether the route completes requests, but far more slowly than it has done. */
    private static boolean isSlowedDown(RouteLoad load) {
        return load.secondsSinceCompletion < MAX_COMPLETION_GAP_SECONDS
                && load.getCompletedRunSeconds() > MIN_INFLATION * load.getBaselineSeconds();
    }

    @Nullable
    Congestion update(Collection<RouteLoad> loads, int permitCount, boolean cpuSaturated, double elapsedSeconds) {
        int referencePermits = Math.min(permitCount, MAX_REFERENCE_PERMITS);
        List<RouteLoad> suspects =
                loads.stream().filter(CongestionDetector::isSuspect).toList();
        RouteLoad.Sample sample = RouteLoad.combineSamples(suspects);
        int running = sample.running();
        if (running < Math.max(MIN_CONCURRENCY, referencePermits / 8)) {
            reset();
            return null;
        }
        window.seconds += elapsedSeconds;
        window.runningSeconds += running * elapsedSeconds;
        window.contendingSeconds += sample.contendingCount() * elapsedSeconds;
        window.arrivalCount += sample.arrivalCount();
        window.completionCount += sample.completionCount();
        if (suspects.stream().anyMatch(load -> clientsTimeOut(load) && load.sample.completionCount() > 0)) {
            return describe(suspects, window.getThroughput(), true);
        }
        if (cpuSaturated && suspects.stream().anyMatch(load -> isInflated(load) && load.isFallingBehind())) {
            // Requests that share the CPU complete late, so a throughput that stops rising would be seen too late.
            return describe(
                    suspects,
                    suspects.stream().mapToDouble(RouteLoad::getCompletionRate).sum(),
                    false);
        }
        if (window.seconds < MIN_WINDOW_SECONDS || window.completionCount < MIN_WINDOW_COMPLETIONS) {
            return null;
        }
        Totals latest = window;
        window = new Totals();
        if (latest.arrivalCount < latest.completionCount - Math.sqrt(latest.completionCount)) {
            reset();
            return null;
        }
        if (latest.isMostlyContending()
                && latest.isFallingBehind()
                && suspects.stream().anyMatch(CongestionDetector::isInflated)) {
            Congestion congestion = describe(suspects, latest.getThroughput(), false);
            return congestion == null ? null : congestion.withUnblockedCount(latest.getMeanUnblockedCount());
        }
        return detectFlatThroughput(suspects, sample, latest, referencePermits);
    }

    private @Nullable Congestion detectFlatThroughput(
            List<RouteLoad> suspects, RouteLoad.Sample sample, Totals latest, int referencePermits) {
        int running = sample.running();
        boolean throughputIsFlat =
                overloadSeconds > 0 && latest.getThroughput() <= MAX_THROUGHPUT_GROWTH * overload.getThroughput();
        overload.add(latest, OVERLOAD_MEMORY_SECONDS / (OVERLOAD_MEMORY_SECONDS + latest.seconds));
        overloadSeconds += latest.seconds;

        // By Little's law, serving every arrival at the present latency takes this many permits, less the random error.
        double requiredPermits = latest.runningSeconds
                / latest.seconds
                * overload.arrivalCount
                / (overload.completionCount + 2 * Math.sqrt(overload.completionCount));
        boolean saturated = running + sample.waiting() > referencePermits;
        boolean congested = throughputIsFlat
                && running >= referencePermits / 3
                && overload.isFallingBehind()
                && requiredPermits > (saturated ? 1 : MIN_OVERLOAD_BEFORE_SATURATION) * referencePermits
                && (overloadSeconds >= blindDelaySeconds
                        || suspects.stream().anyMatch(CongestionDetector::isSlowedDown));
        return congested ? describe(suspects, overload.getThroughput(), false) : null;
    }

    void reset() {
        overloadSeconds = 0;
        overload = new Totals();
        window = new Totals();
    }

    /** Records that a lower limit only cost throughput. */
    void recordFalsePositive() {
        blindDelaySeconds = Math.min(MAX_BLIND_DELAY_SECONDS, 10 * blindDelaySeconds);
    }

    private static @Nullable Congestion describe(List<RouteLoad> suspects, double throughput, boolean clientsTimeOut) {
        // A hung route would hold the shared limit for ever.
        List<RouteLoad> routes = suspects.stream()
                .filter(load -> load.secondsSinceCompletion < MAX_COMPLETION_GAP_SECONDS)
                .toList();
        double runSeconds = 0;
        double baselineSeconds = 0;
        int routesRunning = RouteLoad.combineSamples(routes).running();
        for (RouteLoad load : routes) {
            double weight = (double) load.sample.running() / routesRunning;
            runSeconds += weight * load.getCurrentRunSeconds();
            baselineSeconds += weight * Math.min(load.getBaselineSeconds(), load.getCurrentRunSeconds());
        }
        boolean inflated = runSeconds > MIN_INFLATION * baselineSeconds;
        return routesRunning < MIN_CONCURRENCY
                ? null
                : new Congestion(
                        routes,
                        routesRunning,
                        throughput,
                        runSeconds,
                        inflated ? baselineSeconds : Double.POSITIVE_INFINITY,
                        clientsTimeOut);
    }

    private static boolean isSuspect(RouteLoad load) {
        boolean lacksBaseline = Double.isInfinite(load.getBaselineSeconds())
                || (load.hasFewBaselineSamples() && load.sample.running() <= 2 * MIN_CONCURRENCY)
                || (load.baselineConcurrency > load.sample.running() / 2.0
                        && (load.sample.waiting() > 0 || load.isFallingBehind()));
        return load.sample.running() > 0
                && load.secondsSinceCompletion < 4 * MAX_COMPLETION_GAP_SECONDS
                && (isInflated(load)
                        || clientsTimeOut(load)
                        || (lacksBaseline && load.getCurrentRunSeconds() >= RouteLoad.SHORT_RUN_SECONDS));
    }

    private static boolean isInflated(RouteLoad load) {
        return load.getCurrentRunSeconds() > MIN_INFLATION * load.getBaselineSeconds();
    }

    private static boolean clientsTimeOut(RouteLoad load) {
        return load.getCompletedRunSeconds() > load.sample.clientTimeoutSeconds();
    }
}
