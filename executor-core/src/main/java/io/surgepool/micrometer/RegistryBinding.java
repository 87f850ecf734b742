package io.surgepool.micrometer;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting.Scope;
import io.surgepool.micrometer.RouteSelector.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * The meters of one executor in one registry. Route meters are registered and removed by the thread that reads a
 * meter, so no timer thread is needed.
 *
 * <p>Lock order: {@code registrationLock}, the registry's locks, the cache's lock. A registry may read a meter while it
 * holds its own lock, so a read only tries {@code registrationLock}.
 */
final class RegistryBinding {
    // Fixed, so that the histograms of different servers can be summed.
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Tags tags;
    private final StatisticsCache cache;
    private final ReentrantLock registrationLock = new ReentrantLock();
    private final List<Meter> executorMeters = new ArrayList<>();
    private final Map<Route, List<Meter>> routeMeters = new HashMap<>();
    private volatile Set<Route> registeredRoutes = Set.of();

    private RegistryBinding(MeterRegistry registry, Tags tags, Scope scope, Supplier<Optional<SurgeExecutor>> source) {
        this.registry = registry;
        this.tags = tags;
        LongConsumer queueWaits = registerTimer("queue.wait", "Queue wait of this executor's own tasks");
        LongConsumer runTimes = registerTimer("run.time", "Run time of this executor's own tasks");
        this.cache = new StatisticsCache(
                scope, source, executor -> List.of(executor.onQueueWait(queueWaits), executor.onRunTime(runTimes)));
    }

    static RegistryBinding bind(
            MeterRegistry registry, Tags tags, Scope scope, Supplier<Optional<SurgeExecutor>> source) {
        RegistryBinding binding = new RegistryBinding(registry, tags, scope, source);
        binding.updateMeters(() -> {
            binding.executorMeters.addAll(binding.registerMeters(binding.cache.executorValues, tags));
            binding.cache.refresh();
        });
        return binding;
    }

    void refresh() {
        updateMeters(cache::refresh);
    }

    void close() {
        updateMeters(() -> {
            cache.close();
            executorMeters.forEach(registry::remove);
        });
    }

    private LongConsumer registerTimer(String name, String description) {
        Timer timer = Timer.builder(SurgeMetrics.PREFIX + name)
                .description(description)
                .serviceLevelObjectives(BUCKETS)
                .tags(tags)
                .register(registry);
        executorMeters.add(timer);
        return nanos -> timer.record(nanos, TimeUnit.NANOSECONDS);
    }

    private List<Meter> registerMeters(List<? extends MeterValue<?>> values, Tags commonTags) {
        return values.stream()
                .map(value -> value.definition.register(registry, commonTags, () -> read(value)))
                .toList();
    }

    private double read(MeterValue<?> value) {
        double result = cache.read(value);
        if (cache.getSelectedRoutes() != registeredRoutes
                && !registrationLock.isHeldByCurrentThread()
                && registrationLock.tryLock()) {
            try {
                updateRouteMeters();
            } finally {
                registrationLock.unlock();
            }
        }
        return result;
    }

    private void updateMeters(Runnable firstStep) {
        registrationLock.lock();
        try {
            firstStep.run();
            updateRouteMeters();
        } finally {
            registrationLock.unlock();
        }
    }

    private void updateRouteMeters() {
        Set<Route> selected = cache.getSelectedRoutes();
        routeMeters.forEach((route, meters) -> {
            if (!selected.contains(route)) {
                meters.forEach(registry::remove);
            }
        });
        routeMeters.keySet().retainAll(selected);
        for (Route route : selected) {
            routeMeters.computeIfAbsent(route, _ -> registerMeters(route.values, tags.and(route.tags)));
        }
        registeredRoutes = selected;
    }
}
