package io.surgepool.micrometer;

import io.micrometer.core.instrument.Tags;
import io.surgepool.monitor.RouteStatistics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * Selects the routes that have meters. Not thread-safe.
 *
 * <p>Invariants: at most {@link #MAX_ROUTES} routes are selected. They include the top {@link #ROUTES_PER_RANKING} of
 * each ranking, and there are separate rankings so that the many routes that wait behind a hung one cannot displace
 * it. Only a ranked route displaces another, the one least recently ranked, which keeps the set of series stable.
 */
final class RouteSelector {
    static final int MAX_ROUTES = 50;
    static final long RETENTION_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final int ROUTES_PER_RANKING = 10;

    /** A route is ranked if its score is positive. */
    private static final List<ToLongFunction<Sample>> RANKINGS = List.of(
            sample -> sample.statistics.running() - 1L,
            sample -> sample.statistics.waiting(),
            sample -> sample.statistics.oldestRunning().toSeconds(),
            Sample::newRejectionCount);

    /** The meter values of one route. Compared by identity. */
    static final class Route {
        final Tags tags;
        final List<MeterValue<RouteStatistics>> values =
                MeterCatalog.ROUTE_METERS.stream().map(MeterValue::new).toList();
        private long rejectionCount;
        private long lastSeenNanos;
        private boolean inRouteTable;

        private Route(Tags tags) {
            this.tags = tags;
        }

        private Sample update(RouteStatistics statistics, long nowNanos) {
            values.forEach(value -> value.update(statistics));
            long previousCount = rejectionCount;
            rejectionCount = statistics.rejected().values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
            lastSeenNanos = nowNanos;
            inRouteTable = true;
            return new Sample(this, statistics, rejectionCount - previousCount);
        }

        private void resetSource() {
            values.forEach(MeterValue::resetSource);
            rejectionCount = 0;
        }
    }

    private record Sample(Route route, RouteStatistics statistics, long newRejectionCount) {}

    private final Map<Tags, Route> routes = new HashMap<>();

    /** In eviction order. */
    private final SequencedSet<Route> selected = new LinkedHashSet<>();

    /** Updates the values from the current route table, and returns the selected routes. */
    Set<Route> update(List<RouteStatistics> routeTable, long nowNanos) {
        routes.values().forEach(route -> route.inRouteTable = false);
        List<Sample> samples = new ArrayList<>();
        for (RouteStatistics statistics : routeTable) {
            // Not "application", which Spring Boot applications commonly use as a tag of their own.
            Tags tags = Tags.of(
                    "context", statistics.application(), "method", statistics.method(), "route", statistics.template());
            samples.add(routes.computeIfAbsent(tags, Route::new).update(statistics, nowNanos));
        }
        routes.values().stream().filter(route -> !route.inRouteTable).forEach(route -> retire(route, nowNanos));
        RANKINGS.forEach(ranking -> selectTop(samples, ranking));
        for (Sample sample : samples) {
            if (selected.size() < MAX_ROUTES) {
                selected.add(sample.route);
            }
        }
        while (selected.size() > MAX_ROUTES) {
            selected.removeFirst();
        }
        routes.values().removeIf(route -> !route.inRouteTable && !selected.contains(route));
        return Set.copyOf(selected);
    }

    // The meters remain for a while, so that the counters continue if the route returns after a restart or a redeploy.
    private void retire(Route route, long nowNanos) {
        route.resetSource();
        if (selected.remove(route) && nowNanos - route.lastSeenNanos < RETENTION_NANOS) {
            selected.addFirst(route);
        }
    }

    private void selectTop(List<Sample> samples, ToLongFunction<Sample> score) {
        samples.stream()
                .filter(sample -> score.applyAsLong(sample) > 0)
                .sorted(Comparator.comparingLong(score).reversed())
                .limit(ROUTES_PER_RANKING)
                .forEachOrdered(sample -> selected.addLast(sample.route));
    }
}
