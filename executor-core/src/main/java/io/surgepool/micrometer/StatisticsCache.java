package io.surgepool.micrometer;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting.Scope;
import io.surgepool.micrometer.RouteSelector.Route;
import io.surgepool.monitor.RouteStatistics;
import io.surgepool.monitor.Statistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The meter values that one registry reads from an executor, which may be replaced. A registry does not signal the
 * start of a scrape, so a snapshot serves each meter once: a second read of any meter, or an age of one second, takes
 * a new one. Workers never take this object's lock.
 */
final class StatisticsCache {
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final List<MeterValue<Statistics>> executorValues;

    private final Supplier<Optional<SurgeExecutor>> source;
    private final Function<SurgeExecutor, List<Runnable>> subscriber;
    private final RouteSelector routeSelector = new RouteSelector();
    private volatile Set<Route> selectedRoutes = Set.of();
    private List<Runnable> unsubscribeActions = List.of();
    private @Nullable SurgeExecutor executor;
    private long snapshotSequence;
    private long expiryNanos = System.nanoTime();
    private boolean closed;

    /** {@code subscriber} adds listeners to each new executor, and returns the actions that remove them. */
    StatisticsCache(
            Scope scope, Supplier<Optional<SurgeExecutor>> source, Function<SurgeExecutor, List<Runnable>> subscriber) {
        this.executorValues = MeterCatalog.listExecutorMeters(scope).stream()
                .map(MeterValue::new)
                .toList();
        this.source = source;
        this.subscriber = subscriber;
    }

    synchronized double read(MeterValue<?> value) {
        if (value.readSequence == snapshotSequence || System.nanoTime() - expiryNanos >= 0) {
            takeSnapshot();
        }
        value.readSequence = snapshotSequence;
        return value.get();
    }

    /** Returns the same instance until the selection changes. */
    Set<Route> getSelectedRoutes() {
        return selectedRoutes;
    }

    /** Updates the executor and the selected routes. The next read still takes its own snapshot. */
    synchronized void refresh() {
        takeSnapshot();
        expiryNanos = System.nanoTime();
    }

    synchronized void close() {
        closed = true;
        refresh();
    }

    private void takeSnapshot() {
        SurgeExecutor current = closed ? null : source.get().orElse(null);
        if (current != executor) {
            unsubscribeActions.forEach(Runnable::run);
            unsubscribeActions = current == null ? List.of() : subscriber.apply(current);
            // Adds the final counts of the previous executor.
            updateValues(executor);
            updateValues(null);
            executor = current;
        }
        updateValues(current);
        snapshotSequence++;
        expiryNanos = System.nanoTime() + MAX_AGE_NANOS;
    }

    private void updateValues(@Nullable SurgeExecutor from) {
        Statistics snapshot = from == null ? null : from.statistics();
        executorValues.forEach(snapshot == null ? MeterValue::resetSource : value -> value.update(snapshot));
        List<RouteStatistics> routeTable =
                snapshot == null ? List.of() : snapshot.requests().sumRoutesByLabel();
        Set<Route> routes = closed ? Set.of() : routeSelector.update(routeTable, System.nanoTime());
        if (!routes.equals(selectedRoutes)) {
            selectedRoutes = routes;
        }
    }
}
