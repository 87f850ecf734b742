package io.surgepool.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.surgepool.SurgeBuilder;
import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting.Scope;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SurgeMetricsTest {
    private static final String WEB = "{name=\"web\",scope=\"pool\"}";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Semaphore release = new Semaphore(0);
    private final List<SurgeExecutor> pools = new ArrayList<>();

    @AfterEach
    void stopPools() {
        release.release(100);
        pools.forEach(SurgeExecutor::close);
    }

    @Test
    void reportsSaturatedPoolAndQueueWaits() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder().maxThreads(2).maxQueueSize(3));
        SurgeMetrics.ofPool(pool).bindTo(registry);
        for (int i = 0; i < 5; i++) {
            pool.execute(release::acquireUninterruptibly);
        }
        assertThatThrownBy(() -> pool.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        await().until(() -> pool.getActiveCount() == 2);
        await().until(() -> readSample("surgepool_queue_oldest_seconds" + WEB) > 0.06);

        assertThat(readSample("surgepool_threads_busy" + WEB)).isEqualTo(2);
        assertThat(readSample("surgepool_threads_max" + WEB)).isEqualTo(2);
        assertThat(readSample("surgepool_queue_size" + WEB)).isEqualTo(3);
        assertThat(readSample("surgepool_tasks_rejected_total" + WEB)).isEqualTo(1);

        release.release(5);
        await().until(() -> readSample("surgepool_tasks_completed_total" + WEB) == 5);
        assertThat(readQueueWaitBucket("+Inf")).isEqualTo(5);
        assertThat(readQueueWaitBucket("60.0")).isEqualTo(5);
        assertThat(readQueueWaitBucket("0.05")).isLessThanOrEqualTo(4);
        assertThat(readSample("surgepool_queue_wait_seconds_sum" + WEB)).isBetween(0.06, 300.0);
    }

    @Test
    void shedTasksAreCounted() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder().maxThreads(1));
        SurgeMetrics.ofPool(pool).bindTo(registry);
        pool.execute(release::acquireUninterruptibly);
        await().until(release::hasQueuedThreads);
        pool.update(settings -> settings.with("maxQueueWait", "10ms"));
        pool.execute(() -> {});

        await().until(() -> readSample("surgepool_tasks_shed_total" + WEB) == 1);
        assertThat(readQueueWaitBucket("+Inf")).isEqualTo(1);
    }

    @Test
    void countersSumWithinScopeAndTimersAcrossScopes() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder());
        SurgeExecutor admin = SurgeExecutor.builder().name("admin").buildPartitionOf(pool);
        SurgeMetrics.ofPool(pool).bindTo(registry);
        SurgeMetrics.ofPartition(admin).bindTo(registry);
        runTasks(pool, 3);
        runTasks(admin, 2);

        String partition = "{name=\"admin\",scope=\"partition\"}";
        await().until(() -> readSample("surgepool_tasks_completed_total" + WEB) == 5);
        assertThat(readSample("surgepool_tasks_completed_total" + partition)).isEqualTo(2);
        assertThat(readSample("surgepool_queue_wait_seconds_count" + WEB)).isEqualTo(3);
        assertThat(readSample("surgepool_queue_wait_seconds_count" + partition)).isEqualTo(2);
        assertThat(registry.scrape()).doesNotContain("surgepool_threads_started_total" + partition);
    }

    @Test
    void scrapeTakesOneSnapshot() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder());
        AtomicInteger snapshots = new AtomicInteger();
        new SurgeMetrics("web", Scope.POOL, () -> {
                    snapshots.incrementAndGet();
                    return Optional.of(pool);
                })
                .bindTo(registry);
        registry.scrape();

        snapshots.set(0);
        long startNanos = System.nanoTime();
        for (int i = 0; i < 10; i++) {
            registry.scrape();
        }
        int expiries = (int) Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
        assertThat(snapshots.get()).isBetween(10, 10 + expiries);
    }

    @Test
    void countersContinueWhenExecutorIsReplaced() {
        AtomicReference<SurgeExecutor> current = new AtomicReference<>();
        SurgeMetrics metrics = new SurgeMetrics("web", Scope.POOL, () -> Optional.ofNullable(current.get()));
        metrics.bindTo(registry);
        assertThat(readSample("surgepool_threads_max" + WEB)).isNaN();

        current.set(createPool(SurgeExecutor.builder().maxThreads(4)));
        assertThat(readSample("surgepool_threads_max" + WEB)).isEqualTo(4);
        runTasks(current.get(), 3);
        current.getAndSet(createPool(SurgeExecutor.builder().maxThreads(7))).close();
        metrics.refresh();
        runTasks(current.get(), 2);

        assertThat(readSample("surgepool_threads_max" + WEB)).isEqualTo(7);
        assertThat(readSample("surgepool_tasks_completed_total" + WEB)).isEqualTo(5);
        assertThat(readQueueWaitBucket("+Inf")).isEqualTo(5);
    }

    @Test
    void bindingTwiceCountsOnceAndClosingRemovesEverything() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder());
        SurgeMetrics metrics = SurgeMetrics.ofPool(pool, Tag.of("zone", "a"));
        metrics.bindTo(registry);
        metrics.bindTo(registry);
        Timer queueWaits = registry.get("surgepool.queue.wait").tag("zone", "a").timer();
        runTasks(pool, 1);

        metrics.close();
        runTasks(pool, 1);
        assertThat(queueWaits.count()).isEqualTo(1);
        assertThat(registry.scrape()).isEmpty();
    }

    @Test
    void metersSurviveGarbageCollectionOfBinder() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder());
        WeakReference<SurgeMetrics> binder = bindWithWeakReference(pool);
        await().until(() -> {
            System.gc();
            return binder.get() == null;
        });
        runTasks(pool, 2);

        assertThat(readSample("surgepool_tasks_completed_total" + WEB)).isEqualTo(2);
    }

    @Test
    void hungTaskIsVisibleBeforeItCompletesAndThenEntersRunTimeHistogram() {
        SurgeExecutor pool = createPool(SurgeExecutor.builder());
        SurgeMetrics.ofPool(pool).bindTo(registry);
        pool.execute(release::acquireUninterruptibly);

        await().until(() -> readSample("surgepool_run_oldest_seconds" + WEB) > 0.1);
        assertThat(readSample("surgepool_run_time_seconds_count" + WEB)).isZero();

        release.release();
        await().until(() -> readSample("surgepool_run_time_seconds_count" + WEB) == 1);
        String bucket = "surgepool_run_time_seconds_bucket{name=\"web\",scope=\"pool\",le=\"%s\"}";
        assertThat(readSample(bucket.formatted("0.05"))).isZero();
        assertThat(readSample(bucket.formatted("+Inf"))).isEqualTo(1);
        await().until(() -> readSample("surgepool_run_oldest_seconds" + WEB) == 0);
    }

    @Test
    void standardMetricsMatchThoseOfThreadPoolExecutor() throws Exception {
        SimpleMeterRegistry expected = new SimpleMeterRegistry();
        try (ExecutorService jdkPool = Executors.newFixedThreadPool(1)) {
            ExecutorServiceMetrics.monitor(expected, jdkPool, "jobs", Tag.of("zone", "a"));
        }
        SimpleMeterRegistry actual = new SimpleMeterRegistry();
        SurgeExecutor pool = createPool(SurgeExecutor.builder().maxThreads(2).maxQueueSize(10));
        ExecutorService timed = StandardExecutorMetrics.monitor(actual, pool, "jobs", Tag.of("zone", "a"));
        assertThat(describeMeters(actual)).containsExactlyInAnyOrderElementsOf(describeMeters(expected));

        for (int i = 0; i < 5; i++) {
            timed.execute(release::acquireUninterruptibly);
        }
        await().until(() -> release.getQueueLength() == 2);
        assertThat(Stream.of("active", "pool.size", "pool.core", "pool.max", "queued", "queue.remaining")
                        .map(name -> actual.get("executor." + name).gauge().value()))
                .containsExactly(2.0, 2.0, 0.0, 2.0, 3.0, 7.0);
        release.release(5);
        await().until(() -> actual.get("executor.completed").functionCounter().count() == 5);
        assertThat(actual.get("executor").timer().count()).isEqualTo(5);
    }

    private static List<String> describeMeters(MeterRegistry registry) {
        return registry.getMeters().stream()
                .map(meter -> meter.getId() + " " + meter.getId().getType() + " "
                        + meter.getId().getBaseUnit())
                .toList();
    }

    private WeakReference<SurgeMetrics> bindWithWeakReference(SurgeExecutor pool) {
        SurgeMetrics metrics = SurgeMetrics.ofPool(pool);
        metrics.bindTo(registry);
        return new WeakReference<>(metrics);
    }

    private SurgeExecutor createPool(SurgeBuilder builder) {
        SurgeExecutor pool = builder.name("web").minSpareThreads(0).build();
        pools.add(pool);
        return pool;
    }

    private static void runTasks(SurgeExecutor executor, int taskCount) {
        long expected = executor.getCompletedTaskCount() + taskCount;
        for (int i = 0; i < taskCount; i++) {
            executor.execute(() -> {});
        }
        await().pollInterval(Duration.ofMillis(5)).until(() -> executor.getCompletedTaskCount() == expected);
    }

    private double readQueueWaitBucket(String seconds) {
        return readSample("surgepool_queue_wait_seconds_bucket{name=\"web\",scope=\"pool\",le=\"" + seconds + "\"}");
    }

    private double readSample(String series) {
        String scrape = registry.scrape();
        return scrape.lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError(series + " is not in\n" + scrape));
    }
}
