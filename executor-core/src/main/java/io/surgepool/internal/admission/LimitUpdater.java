package io.surgepool.internal.admission;

import io.surgepool.config.Setting;
import io.surgepool.internal.admission.Route.SharedLimit;
import io.surgepool.internal.limit.AdaptiveLimit;
import io.surgepool.internal.limit.BlockerCounter;
import io.surgepool.internal.limit.IsolationLimit;
import io.surgepool.internal.limit.IsolationPolicy;
import io.surgepool.internal.limit.RouteLoad;
import io.surgepool.internal.limit.RouteLoad.Sample;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Samples the routes, runs the policies, and publishes each route's limits. Guarded by the controller's lock. */
final class LimitUpdater {
    private static final double NANOS_PER_SECOND = 1e9;
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A longer period is a process pause, which must not look like a gap in arrivals or completions. */
    private static final long MAX_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Permits permits;
    private final RequestQueue waiting;
    private final Function<Permit, @Nullable Object> blockerLookup;
    private final AdaptiveLimit adaptiveLimit = new AdaptiveLimit();
    private final LimitLogger logger;
    private @Nullable IsolationPolicy isolation;
    private long lastUpdateNanos;

    LimitUpdater(
            String executorName,
            Permits permits,
            RequestQueue waiting,
            Function<Permit, @Nullable Object> blockerLookup,
            long nowNanos) {
        this.blockerLookup = blockerLookup;
        this.waiting = waiting;
        this.permits = permits;
        this.logger = new LimitLogger(executorName, permits, adaptiveLimit, nowNanos);
        this.lastUpdateNanos = nowNanos;
    }

    /** Gives a route its limit from the latest sample, so that a burst on a new route is isolated from the start. */
    void applyIsolation(Route route) {
        IsolationLimit limit = isolation == null ? IsolationLimit.NONE : isolation.computeLimit(route.load);
        if (!limit.equals(route.isolationLimit)) {
            route.isolationLimit = limit;
        }
    }

    /** Returns the lines to log once the lock is released. */
    List<LimitLogger.Line> updateIfDue(
            Collection<Route> routes, AdmissionConfig config, boolean cpuSaturated, long nowNanos) {
        long elapsedNanos = nowNanos - lastUpdateNanos;
        if (elapsedNanos < PERIOD_NANOS) {
            return List.of();
        }
        lastUpdateNanos = nowNanos;
        double elapsedSeconds = Math.min(elapsedNanos, MAX_PERIOD_NANOS) / NANOS_PER_SECOND;
        double overdueSeconds = adaptiveLimit.getOverdueSeconds();
        permits.forEachOutstanding(permit -> {
            double ageSeconds = Math.max(0, nowNanos - permit.startNanos) / NANOS_PER_SECOND;
            permit.route.sampler.addPermit(
                    permit, ageSeconds, ageSeconds > overdueSeconds, blockerLookup.apply(permit));
        });
        for (Route route : routes) {
            route.load.update(route.sampler.takeSample(route, waiting, nowNanos), elapsedSeconds);
        }
        adaptiveLimit.update(listCompetingLoads(routes), config.permitCount(), cpuSaturated, elapsedSeconds);
        publishLimits(routes, config);
        return logger.update(routes, nowNanos);
    }

    void publishLimits(Collection<Route> routes, AdmissionConfig config) {
        isolation = config.settings().get(Setting.ROUTE_ISOLATION)
                ? new IsolationPolicy(listCompetingLoads(routes), config.permitCount(), config.connectionCount())
                : null;
        if (!config.settings().get(Setting.ADAPTIVE_LIMIT)) {
            adaptiveLimit.deactivate();
        }
        List<Route> members = new ArrayList<>();
        for (Route route : routes) {
            applyIsolation(route);
            if (adaptiveLimit.appliesTo(route.load)) {
                members.add(route);
            } else if (route.adaptiveLimit != null) {
                route.adaptiveLimit = null;
            }
        }
        SharedLimit shared = new SharedLimit(adaptiveLimit.getLimit(), members);
        members.forEach(route -> route.adaptiveLimit = shared);
    }

    /** {@code neverShed} paths have permits of their own, so nothing is kept free for them. */
    private static List<RouteLoad> listCompetingLoads(Collection<Route> routes) {
        List<RouteLoad> loads = new ArrayList<>(routes.size());
        for (Route route : routes) {
            if (route.latestRules.exemption() == null || route.running.get() > PathRules.MAX_EXEMPT_PER_PATTERN) {
                loads.add(route.load);
            }
        }
        return loads;
    }

    /**
     * Turns the running totals of one route into a sample for each period. Arrivals are derived from the other counts, which
     * saves a shared write for each request. Guarded by the controller's lock.
     */
    static final class RouteSampler {
        private final BlockerCounter blockers = new BlockerCounter();
        private long sampledArrivalCount;
        private long sampledCompletionCount;
        private long sampledRunNanos;
        private int requestCount;
        private int permitCount;
        private int overdueCount;
        private double ageSecondsSum;
        private double oldestAgeSeconds;

        /** Adds an outstanding permit to the next sample. */
        void addPermit(Permit permit, double ageSeconds, boolean overdue, @Nullable Object blocker) {
            requestCount += permit.kind == Permit.Kind.CONTINUATION ? 0 : 1;
            permitCount++;
            overdueCount += overdue ? 1 : 0;
            if (!overdue) {
                blockers.addRequest(blocker, ageSeconds);
            }
            ageSecondsSum += ageSeconds;
            oldestAgeSeconds = Math.max(oldestAgeSeconds, ageSeconds);
        }

        long countUnsampledCompletions(Route route) {
            return route.completed.get() - sampledCompletionCount;
        }

        Sample takeSample(Route route, RequestQueue waiting, long nowNanos) {
            long completionCount = countUnsampledCompletions(route);
            long runNanos = route.totalRunNanos.get() - sampledRunNanos;
            sampledCompletionCount += completionCount;
            sampledRunNanos += runNanos;
            long totalCount = sampledCompletionCount + requestCount + route.waitingCount;
            for (long rejectedCount : route.rejectedCounts.values()) {
                totalCount += rejectedCount;
            }
            long arrivalCount = Math.max(0, totalCount - sampledArrivalCount);
            sampledArrivalCount += arrivalCount;
            if (arrivalCount + completionCount + runNanos + permitCount + route.waitingCount == 0) {
                return Sample.IDLE;
            }
            Sample sample = new Sample(
                    arrivalCount,
                    completionCount,
                    runNanos / NANOS_PER_SECOND,
                    route.runNanosSquareSum.sumThenReset() / (NANOS_PER_SECOND * NANOS_PER_SECOND),
                    permitCount,
                    route.waitingCount,
                    overdueCount,
                    blockers.takeContendingCount(nowNanos),
                    ageSecondsSum / Math.max(1, permitCount),
                    oldestAgeSeconds,
                    waiting.findClientTimeoutNanos(route, nowNanos) / NANOS_PER_SECOND);
            requestCount = 0;
            permitCount = 0;
            overdueCount = 0;
            ageSecondsSum = 0;
            oldestAgeSeconds = 0;
            return sample;
        }
    }
}
