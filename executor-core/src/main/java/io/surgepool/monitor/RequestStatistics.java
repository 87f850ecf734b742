package io.surgepool.monitor;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A snapshot of the HTTP requests of one pool or partition. Counts run from its start.
 *
 * @param running requests in the application
 * @param waiting requests that are suspended until they get a permit
 * @param oldestRunning how long the oldest running request has run, or zero
 * @param oldestWaiting how long the oldest waiting request has waited, or zero
 * @param completed requests that have left the application, except those for {@code neverShed} paths
 * @param rejected requests that did not reach the application, with an entry for every reason
 * @param routes the routes in the route table, those with the most running and waiting requests first
 */
public record RequestStatistics(
        int running,
        int waiting,
        Duration oldestRunning,
        Duration oldestWaiting,
        long completed,
        Map<RejectionReason, Long> rejected,
        List<RouteStatistics> routes) {
    /** The statistics of an executor that admits no requests. */
    public static final RequestStatistics NONE = new RequestStatistics(
            0,
            0,
            Duration.ZERO,
            Duration.ZERO,
            0,
            Arrays.stream(RejectionReason.values()).collect(Collectors.toUnmodifiableMap(reason -> reason, _ -> 0L)),
            List.of());

    /**
     * Returns one entry for each application, method and template. Several routes have the same template when their
     * paths differ only in segments that are not displayed; their entry has the sums, and the oldest running request.
     */
    public List<RouteStatistics> sumRoutesByLabel() {
        Map<List<String>, RouteStatistics> sums = new LinkedHashMap<>();
        for (RouteStatistics route : routes) {
            sums.merge(List.of(route.application(), route.method(), route.template()), route, RequestStatistics::sum);
        }
        return List.copyOf(sums.values());
    }

    private static RouteStatistics sum(RouteStatistics first, RouteStatistics second) {
        Map<RejectionReason, Long> rejected = new HashMap<>(first.rejected());
        second.rejected().forEach((reason, count) -> rejected.merge(reason, count, Long::sum));
        // The limit is that of the busier route, which comes first. A sum of limits could exceed maxThreads.
        return new RouteStatistics(
                first.application(),
                first.method(),
                first.template(),
                first.running() + second.running(),
                first.waiting() + second.waiting(),
                first.limit(),
                first.limitSource(),
                Collections.max(List.of(first.oldestRunning(), second.oldestRunning())),
                first.completed() + second.completed(),
                Map.copyOf(rejected));
    }
}
