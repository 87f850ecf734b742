package io.surgepool.micrometer;

import io.surgepool.micrometer.MeterDefinition.Kind;

/**
 * The latest value of one meter. A counter's value never decreases, even when its source restarts from zero. Guarded
 * by the {@link StatisticsCache} that owns it.
 *
 * @param <S> the type of the snapshot
 */
final class MeterValue<S> {
    final MeterDefinition<S> definition;

    /** The sequence number of the snapshot from which the registry last read this value. */
    long readSequence = -1;

    private final boolean counter;
    private double value;
    private double previousCount;

    MeterValue(MeterDefinition<S> definition) {
        this.definition = definition;
        this.counter = definition.kind() == Kind.COUNTER;
        this.value = counter ? 0 : Double.NaN;
    }

    double get() {
        return value;
    }

    // A decrease adds nothing: the source may be a sum of routes, of which only one was evicted.
    void update(S snapshot) {
        double sourceValue = definition.getter().applyAsDouble(snapshot);
        value = counter ? value + Math.max(0, sourceValue - previousCount) : sourceValue;
        previousCount = sourceValue;
    }

    /** Records that the source is gone. Until the next update a gauge reads NaN, and a counter keeps its value. */
    void resetSource() {
        value = counter ? value : Double.NaN;
        previousCount = 0;
    }
}
