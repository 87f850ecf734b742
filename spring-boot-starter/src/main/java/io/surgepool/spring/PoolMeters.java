package io.surgepool.spring;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.surgepool.config.Setting;
import io.surgepool.micrometer.SurgeMetrics;
import io.surgepool.spring.TomcatPools.ConnectorPool;
import io.surgepool.tomcat.SharedExecutor;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ToDoubleFunction;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ApplicationListener;

/** Binds {@code surgepool.*} for each pool, and reports the pool's values in {@code tomcat.threads.*}. */
final class PoolMeters
        implements MeterBinder, ApplicationListener<AvailabilityChangeEvent<LivenessState>>, AutoCloseable {
    private final TomcatPools pools;
    private final Map<SharedExecutor, SurgeMetrics> binders = new ConcurrentHashMap<>();
    private final Queue<MeterRegistry> pendingRegistries = new ConcurrentLinkedQueue<>();

    PoolMeters(TomcatPools pools) {
        this.pools = pools;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        pools.all()
                .forEach(pool ->
                        binders.computeIfAbsent(pool, PoolMeters::createBinder).bindTo(registry));
        pendingRegistries.add(registry);
    }

    private static SurgeMetrics createBinder(SharedExecutor pool) {
        SurgeMetrics binder = new SurgeMetrics(pool.getName(), Setting.Scope.POOL, pool::surgeExecutor);
        pool.addLifecycleListener(event -> binder.refresh());
        return binder;
    }

    /** Boot first announces liveness just after the event at which it binds Tomcat's meters. */
    @Override
    public void onApplicationEvent(AvailabilityChangeEvent<LivenessState> event) {
        MeterRegistry registry;
        while ((registry = pendingRegistries.poll()) != null) {
            for (ConnectorPool connectorPool : pools.getConnectorPools()) {
                replaceGauge(registry, "tomcat.threads.config.max", connectorPool, SharedExecutor::getMaxThreads);
                replaceGauge(registry, "tomcat.threads.busy", connectorPool, SharedExecutor::getActiveCount);
                replaceGauge(registry, "tomcat.threads.current", connectorPool, SharedExecutor::getPoolSize);
            }
        }
    }

    // Tomcat's gauge reads -1 with virtual threads, and exists only with the MBean registry on.
    private static void replaceGauge(
            MeterRegistry registry, String name, ConnectorPool connectorPool, ToDoubleFunction<SharedExecutor> getter) {
        Tags tags = Tags.of("name", connectorPool.connectorName());
        Gauge tomcatGauge = registry.find(name).tags(tags).gauge();
        if (tomcatGauge != null) {
            registry.remove(tomcatGauge);
            tags = Tags.of(tomcatGauge.getId().getTags());
        }
        Gauge.builder(name, connectorPool.pool(), getter)
                .baseUnit(BaseUnits.THREADS)
                .tags(tags)
                .register(registry);
    }

    @Override
    public void close() {
        binders.values().forEach(SurgeMetrics::close);
    }
}
