package io.surgepool.internal.admission;

/**
 * The classification of one request: its route and the rules for its path. It stays valid after a configuration change
 * or the eviction of its route, because the controller then classifies the path again.
 */
public final class Flow {
    final Route route;
    final String path;
    final PathRules source;
    final PathRules.Match rules;

    Flow(Route route, String path, PathRules source) {
        this.route = route;
        this.path = path;
        this.source = source;
        this.rules = source.match(path);
        route.recordRules(rules);
    }
}
