package io.surgepool.internal.admission;

import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.monitor.RouteStatistics;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes a snapshot of a controller. Call under the controller's lock. */
final class RequestStatisticsBuilder {
    private RequestStatisticsBuilder() {}

    static RequestStatistics build(
            RouteTable routes,
            Permits permits,
            Map<RejectionReason, Long> rejectedCounts,
            long oldestWaitNanos,
            long nowNanos) {
        Map<Route, Long> oldestRunNanos = new HashMap<>();
        permits.forEachOutstanding(
                permit -> oldestRunNanos.merge(permit.route, Math.max(0, nowNanos - permit.startNanos), Math::max));
        List<RouteStatistics> routeStatistics = routes.getRoutes().stream()
                .map(route -> buildRoute(route, permits, oldestRunNanos.getOrDefault(route, 0L)))
                .sorted(Comparator.comparingInt((RouteStatistics route) -> route.running() + route.waiting())
                        .thenComparingLong(RouteStatistics::completed)
                        .reversed())
                .toList();
        return new RequestStatistics(
                permits.getRunningCount(),
                routeStatistics.stream().mapToInt(RouteStatistics::waiting).sum(),
                Duration.ofNanos(oldestRunNanos.values().stream().reduce(0L, Math::max)),
                Duration.ofNanos(oldestWaitNanos),
                permits.getCompletedCount(),
                copyWithEveryReason(rejectedCounts),
                routeStatistics);
    }

    private static RouteStatistics buildRoute(Route route, Permits permits, long oldestRunNanos) {
        Route.EffectiveLimit limit = route.computeEffectiveLimit(permits);
        return new RouteStatistics(
                route.key.application(),
                route.key.method(),
                route.key.template(),
                route.running.get(),
                route.waitingCount,
                limit.limit(),
                limit.source(),
                Duration.ofNanos(oldestRunNanos),
                route.completed.get(),
                copyWithEveryReason(route.rejectedCounts));
    }

    private static Map<RejectionReason, Long> copyWithEveryReason(Map<RejectionReason, Long> counts) {
        Map<RejectionReason, Long> countsByReason = new EnumMap<>(RejectionReason.class);
        for (RejectionReason reason : RejectionReason.values()) {
            countsByReason.put(reason, counts.getOrDefault(reason, 0L));
        }
        return Collections.unmodifiableMap(countsByReason);
    }
}
