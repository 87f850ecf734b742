package io.surgepool.internal.admission;

import io.surgepool.internal.route.RouteKey;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The bounded set of routes. A route with running or waiting requests is never evicted. If the table is full of such
 * routes, further keys share one route for each application. Only {@link #find} may be called without the controller's
 * lock.
 */
final class RouteTable {
    static final int MAX_ROUTE_COUNT = 1024;
    private static final int EVICTION_BATCH_SIZE = MAX_ROUTE_COUNT / 4;

    private record EvictionCandidate(Route route, double score) {}

    private final Map<RouteKey, Route> routes = new ConcurrentHashMap<>();
    private int missesUntilEviction;

    @Nullable
    Route find(RouteKey key) {
        return routes.get(key);
    }

    Route getOrCreate(RouteKey key) {
        Route existing = routes.get(key);
        if (existing != null) {
            return existing;
        }
        if (routes.size() >= MAX_ROUTE_COUNT && --missesUntilEviction < 0) {
            evictIdleRoutes();
        }
        return routes.computeIfAbsent(
                routes.size() < MAX_ROUTE_COUNT ? key : new RouteKey(key.application(), "*", "/*"), Route::new);
    }

    Collection<Route> getRoutes() {
        return routes.values();
    }

    /** Evicts the least used routes, so that a scan of distinct paths does not displace those with steady traffic. */
    private void evictIdleRoutes() {
        routes.values().stream()
                .filter(Route::isIdle)
                .map(route -> new EvictionCandidate(route, route.countRecentCompletions()))
                .sorted(Comparator.comparingDouble(EvictionCandidate::score))
                .limit(EVICTION_BATCH_SIZE)
                .forEach(candidate -> {
                    candidate.route().evicted = true;
                    routes.remove(candidate.route().key);
                });
        // A scan that frees little is not repeated for each new key.
        missesUntilEviction = routes.size() >= MAX_ROUTE_COUNT ? EVICTION_BATCH_SIZE : 0;
    }
}
