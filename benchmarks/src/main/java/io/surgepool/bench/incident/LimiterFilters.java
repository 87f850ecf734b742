package io.surgepool.bench.incident;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;

/** The peers, as filters on the stock executor. They reject with 429, after which Tomcat keeps the connection open. */
final class LimiterFilters {
    private LimiterFilters() {}

    /** One limiter for the whole application. */
    static Filter createNetflixFilter(Limit limit) {
        Limiter<Object> limiter = SimpleLimiter.newBuilder().limit(limit).build();
        return (request, response, chain) -> {
            Limiter.Listener listener = limiter.acquire(request).orElse(null);
            if (listener == null) {
                rejectRequest(response);
                return;
            }
            try {
                chain.doFilter(request, response);
            } finally {
                listener.onSuccess();
            }
        };
    }

    /** One bulkhead for each first path segment. */
    static Filter createBulkheadFilter(int maxConcurrentCalls) {
        BulkheadRegistry bulkheads = BulkheadRegistry.of(BulkheadConfig.custom()
                .maxConcurrentCalls(maxConcurrentCalls)
                .maxWaitDuration(Duration.ZERO)
                .build());
        return (request, response, chain) -> {
            Bulkhead bulkhead = bulkheads.bulkhead(
                    ((HttpServletRequest) request).getRequestURI().split("/", -1)[1]);
            if (!bulkhead.tryAcquirePermission()) {
                rejectRequest(response);
                return;
            }
            try {
                chain.doFilter(request, response);
            } finally {
                bulkhead.onComplete();
            }
        };
    }

    private static void rejectRequest(ServletResponse response) {
        ((HttpServletResponse) response).setStatus(429);
    }
}
