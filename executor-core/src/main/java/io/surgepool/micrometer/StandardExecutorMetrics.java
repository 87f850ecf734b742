package io.surgepool.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.internal.TimedExecutorService;
import io.surgepool.SurgeExecutor;
import java.util.concurrent.ExecutorService;
import java.util.function.ToDoubleFunction;

/**
 * Replaces {@link ExecutorServiceMetrics}, which publishes gauges only for the JDK's pool classes. The meters have
 * Micrometer's {@code executor.*} names, so dashboards written for a {@code ThreadPoolExecutor} keep working.
 */
public final class StandardExecutorMetrics {
    private StandardExecutorMetrics() {}

    /** Registers the meters with the tag {@code name}, and returns an executor that times the tasks submitted to it. */
    public static ExecutorService monitor(MeterRegistry registry, SurgeExecutor pool, String name, Tag... extraTags) {
        Tags tags = Tags.of(extraTags).and("name", name);
        FunctionCounter.builder("executor.completed", pool, SurgeExecutor::getCompletedTaskCount)
                .baseUnit(BaseUnits.TASKS)
                .tags(tags)
                .register(registry);
        GaugeRegistrar threads = new GaugeRegistrar(registry, pool, tags, BaseUnits.THREADS);
        threads.register("executor.active", SurgeExecutor::getActiveCount);
        threads.register("executor.pool.size", SurgeExecutor::getPoolSize);
        threads.register("executor.pool.core", SurgeExecutor::getCorePoolSize);
        threads.register("executor.pool.max", SurgeExecutor::getMaximumPoolSize);
        GaugeRegistrar tasks = new GaugeRegistrar(registry, pool, tags, BaseUnits.TASKS);
        tasks.register("executor.queued", SurgeExecutor::getQueueSize);
        tasks.register(
                "executor.queue.remaining", executor -> executor.getQueue().remainingCapacity());
        return new TimedExecutorService(registry, pool, name, "", Tags.of(extraTags));
    }

    private record GaugeRegistrar(MeterRegistry registry, SurgeExecutor pool, Tags tags, String unit) {
        void register(String name, ToDoubleFunction<SurgeExecutor> getter) {
            Gauge.builder(name, pool, getter).baseUnit(unit).tags(tags).register(registry);
        }
    }
}
