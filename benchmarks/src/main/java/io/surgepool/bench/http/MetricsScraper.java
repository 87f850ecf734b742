package io.surgepool.bench.http;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.surgepool.SurgeExecutor;
import io.surgepool.micrometer.SurgeMetrics;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Binds a pool to Prometheus, and reads all its figures each second of a trial, from the trial's start. */
final class MetricsScraper implements AutoCloseable {
    private final SurgeExecutor pool;
    private final SurgeMetrics metrics;
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    MetricsScraper(SurgeExecutor pool) {
        this.pool = pool;
        metrics = SurgeMetrics.ofPool(pool);
        metrics.bindTo(registry);
    }

    Future<?> startScraping() {
        // A little late, so that the load has begun, and a trial of whole seconds gets just that many scrapes.
        return timer.scheduleAtFixedRate(this::scrape, 300, 1000, TimeUnit.MILLISECONDS);
    }

    /** Stops the scrapes, and throws if one failed. */
    static void stopScraping(Future<?> scrapes) throws InterruptedException, ExecutionException {
        if (!scrapes.cancel(false)) {
            scrapes.get();
        }
    }

    private void scrape() {
        if (pool.statistics().threads() == 0 || !registry.scrape().contains("surgepool_queue_wait")) {
            throw new IllegalStateException("The scrape does not show the pool");
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        metrics.close();
        registry.close();
    }
}
