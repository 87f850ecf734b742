package io.surgepool.demo;

import java.time.Duration;
import java.util.Locale;

/** An incident on one route, identical for both executors. The other routes keep their baseline load. */
enum Scenario {
    HUNG(
            "Hung route",
            "The service behind /quotes stops responding for 10 s, at 120 requests per second.",
            Route.QUOTES,
            120,
            10_000),
    DATABASE(
            "Slow database",
            "Queries take 200 ms for 12 s, so the database completes 50 per second. /orders gets 150.",
            Route.ORDERS,
            150,
            12_000),
    OVERLOAD(
            "Overload",
            "/orders gets 300 requests per second for 8 s, three times the database's capacity.",
            Route.ORDERS,
            300,
            8000),
    SPIKE("Spike", "300 requests to /quotes arrive at once. Nothing is broken.", Route.QUOTES, 3000, 100);

    /** For each route. */
    static final int BASELINE_REQUESTS_PER_SECOND = 20;

    static final Duration SLOW_QUERY_TIME = Duration.ofMillis(200);

    final String title;
    final String description;
    final Route route;
    final int requestsPerSecond;
    final int durationMillis;

    Scenario(String title, String description, Route route, int requestsPerSecond, int durationMillis) {
        this.title = title;
        this.description = description;
        this.route = route;
        this.requestsPerSecond = requestsPerSecond;
        this.durationMillis = durationMillis;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
