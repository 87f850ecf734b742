package io.surgepool.spring.actuate;

import io.surgepool.SurgeExecutor;
import io.surgepool.monitor.Statistics;
import io.surgepool.tomcat.SharedExecutor;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Finds the pools that are full, or have requests waiting, and have completed no request for a timeout. A single long
 * request on a pool with free threads is not a stall.
 *
 * <p>A background thread samples the completion counts, so that the result does not depend on when it was last read.
 */
public final class StallDetector implements AutoCloseable {
    /** The property that sets the timeout. */
    public static final String TIMEOUT_PROPERTY = "management.health.surgepool.stall-timeout";

    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private static final Duration MIN_TIMEOUT = Duration.ofMillis(100);
    private static final int SAMPLES_PER_TIMEOUT = 10;

    /** Whether any pool is stalled, and the figures of each by name. */
    public record Result(boolean stalled, Map<String, Object> details) {}

    /** A pool's count of completed requests, and when that value was first seen. */
    private record Progress(long completedCount, long sinceNanos) {}

    private final Supplier<List<SharedExecutor>> pools;
    private final Duration timeout;
    private final Map<String, Progress> progressByPool = new HashMap<>();
    private final Thread sampler = Thread.ofVirtual().name("surgepool-health").unstarted(this::samplePeriodically);

    private StallDetector(Supplier<List<SharedExecutor>> pools, Duration timeout) {
        this.pools = pools;
        this.timeout = timeout;
    }

    public static StallDetector start(Supplier<List<SharedExecutor>> pools, Duration timeout) {
        if (timeout.compareTo(MIN_TIMEOUT) < 0) {
            throw new IllegalArgumentException(TIMEOUT_PROPERTY + "=" + timeout.toMillis()
                    + "ms is not allowed: use 100ms or more, such as 60s (a bare number is milliseconds)");
        }
        StallDetector detector = new StallDetector(pools, timeout);
        detector.sampler.start();
        return detector;
    }

    private void samplePeriodically() {
        try {
            while (true) {
                Thread.sleep(timeout.dividedBy(SAMPLES_PER_TIMEOUT));
                checkPools();
            }
        } catch (InterruptedException _) {
            // Closed.
        }
    }

    public synchronized Result checkPools() {
        boolean anyStalled = false;
        Map<String, Object> details = new LinkedHashMap<>();
        for (SharedExecutor pool : pools.get()) {
            Statistics statistics =
                    pool.surgeExecutor().map(SurgeExecutor::statistics).orElse(null);
            if (statistics != null) {
                boolean stalled = isStalled(statistics, System.nanoTime());
                anyStalled |= stalled;
                details.put(
                        pool.getName(),
                        Map.of(
                                "stalled",
                                stalled,
                                "busyThreads",
                                statistics.busyThreads(),
                                "queued",
                                statistics.queued()));
            }
        }
        return new Result(anyStalled, details);
    }

    private boolean isStalled(Statistics statistics, long nowNanos) {
        long completedCount = statistics.requests().completed();
        Progress progress = progressByPool.merge(
                statistics.name(),
                new Progress(completedCount, nowNanos),
                (previous, current) -> previous.completedCount() == completedCount ? previous : current);
        return (statistics.queued() > 0 || statistics.busyThreads() >= statistics.maxThreads())
                && statistics.oldestRunning().compareTo(timeout) >= 0
                && Duration.ofNanos(nowNanos - progress.sinceNanos()).compareTo(timeout) >= 0;
    }

    @Override
    public void close() {
        sampler.interrupt();
    }
}
