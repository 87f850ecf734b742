package io.surgepool.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting.Scope;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Publishes one pool or partition under {@code surgepool.}, tagged with its {@code name} and its {@code scope}.
 *
 * <pre>{@code
 * SurgeMetrics.ofPool(pool).bindTo(registry);
 * }</pre>
 *
 * <p>A pool's thread, queue and task meters include its partitions, so sum those within one {@code scope} only. The
 * timers, {@code surgepool.requests.*} and {@code surgepool.route.*} cover only the executor itself, so they sum over
 * both scopes.
 */
public final class SurgeMetrics implements MeterBinder, AutoCloseable {
    static final String PREFIX = "surgepool.";

    private final Scope scope;
    private final Supplier<Optional<SurgeExecutor>> source;
    private final Tags tags;
    private final IdentityHashMap<MeterRegistry, RegistryBinding> bindings = new IdentityHashMap<>();

    /**
     * Creates a binder for an executor that can be replaced, such as Tomcat's, which is a new one after each restart.
     * The source is called once per scrape. While it is empty the gauges read NaN; counters continue across a restart.
     */
    public SurgeMetrics(String name, Scope scope, Supplier<Optional<SurgeExecutor>> source, Tag... extraTags) {
        this.scope = scope;
        this.source = Objects.requireNonNull(source, "source");
        this.tags = Tags.of(extraTags).and("name", name, "scope", scope.name().toLowerCase(Locale.ROOT));
    }

    /** Returns a binder for a pool. */
    public static SurgeMetrics ofPool(SurgeExecutor pool, Tag... extraTags) {
        return new SurgeMetrics(pool.getName(), Scope.POOL, () -> Optional.of(pool), extraTags);
    }

    /** Returns a binder for a partition. */
    public static SurgeMetrics ofPartition(SurgeExecutor partition, Tag... extraTags) {
        return new SurgeMetrics(partition.getName(), Scope.PARTITION, () -> Optional.of(partition), extraTags);
    }

    /** Registers the meters, unless this binder has done so in that registry already. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        bindings.computeIfAbsent(registry, _ -> RegistryBinding.bind(registry, tags, scope, source));
    }

    /**
     * Subscribes to the source's current executor and registers the meters of new routes. A scrape does the same, but
     * its output may not include the result until the next scrape.
     */
    public synchronized void refresh() {
        bindings.values().forEach(RegistryBinding::refresh);
    }

    /** Removes the meters from every registry and the listeners from the executor, which continues to run. */
    @Override
    public synchronized void close() {
        bindings.values().forEach(RegistryBinding::close);
        bindings.clear();
    }
}
