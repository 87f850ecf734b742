package io.surgepool.monitor;

import java.time.Duration;
import java.util.Map;

/**
 * A snapshot of one route. Counts run from the route's first request, and restart if it is evicted.
 *
 * @param application the context path, or {@code /} for the root context
 * @param method the HTTP method
 * @param template the path template within the application, such as {@code /orders/{id}}
 * @param running requests in the application
 * @param waiting requests that are suspended until they get a permit
 * @param limit the most requests that may run at once now
 * @param limitSource what determines {@code limit}
 * @param oldestRunning how long the oldest running request has run, or zero
 * @param completed requests that have left the application
 * @param rejected requests that did not reach the application, with an entry for every reason
 */
public record RouteStatistics(
        String application,
        String method,
        String template,
        int running,
        int waiting,
        int limit,
        LimitSource limitSource,
        Duration oldestRunning,
        long completed,
        Map<RejectionReason, Long> rejected) {
    /** What determines a route's limit. */
    public enum LimitSource {
        /** Only {@code maxThreads}. */
        NONE,
        /** {@code routeIsolation}. */
        ISOLATION,
        /** {@code adaptiveLimit}. */
        ADAPTIVE,
        /** {@code routeLimits}. */
        CONFIGURED
    }
}
