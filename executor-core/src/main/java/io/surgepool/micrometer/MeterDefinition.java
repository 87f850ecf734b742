package io.surgepool.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * One meter whose value comes from a snapshot.
 *
 * @param <S> the type of the snapshot
 */
record MeterDefinition<S>(String name, Kind kind, Tags tags, ToDoubleFunction<S> getter, String description) {

    enum Kind {
        GAUGE,
        TIME_GAUGE,
        COUNTER
    }

    static <S> MeterDefinition<S> defineGauge(String name, ToDoubleFunction<S> getter, String description) {
        return new MeterDefinition<>(name, Kind.GAUGE, Tags.empty(), getter, description);
    }

    static <S> MeterDefinition<S> defineTimeGauge(String name, Function<S, Duration> getter, String description) {
        ToDoubleFunction<S> nanos = snapshot -> (double) getter.apply(snapshot).toNanos();
        return new MeterDefinition<>(name, Kind.TIME_GAUGE, Tags.empty(), nanos, description);
    }

    static <S> MeterDefinition<S> defineCounter(String name, ToDoubleFunction<S> getter, String description) {
        return new MeterDefinition<>(name, Kind.COUNTER, Tags.empty(), getter, description);
    }

    MeterDefinition<S> withTag(String key, String value) {
        return new MeterDefinition<>(name, kind, tags.and(key, value), getter, description);
    }

    Meter register(MeterRegistry registry, Tags commonTags, DoubleSupplier reader) {
        String fullName = SurgeMetrics.PREFIX + name;
        Tags allTags = commonTags.and(tags);
        // Micrometer references the state object weakly and the function strongly, so the function captures the reader.
        ToDoubleFunction<DoubleSupplier> function = _ -> reader.getAsDouble();
        return switch (kind) {
            case GAUGE ->
                Gauge.builder(fullName, reader, function)
                        .description(description)
                        .tags(allTags)
                        .register(registry);
            case TIME_GAUGE ->
                TimeGauge.builder(fullName, reader, TimeUnit.NANOSECONDS, function)
                        .description(description)
                        .tags(allTags)
                        .register(registry);
            case COUNTER ->
                FunctionCounter.builder(fullName, reader, function)
                        .description(description)
                        .tags(allTags)
                        .register(registry);
        };
    }
}
