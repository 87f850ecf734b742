package io.surgepool.internal.metrics;

import io.surgepool.internal.util.PoolLogger;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;

/** A histogram, and the listeners that receive each duration. */
public record DurationRecorder(SlidingWindowHistogram histogram, List<LongConsumer> listeners) {
    DurationRecorder(int cores) {
        this(new SlidingWindowHistogram(cores), new CopyOnWriteArrayList<>());
    }

    /** Records the duration {@code weight} times. Threads with different {@code stripe} values rarely contend. */
    public void record(int stripe, long nanos, int weight) {
        histogram.record(stripe, nanos, weight);
        if (listeners.isEmpty()) {
            return;
        }
        for (LongConsumer listener : listeners) {
            try {
                for (int i = 0; i < weight; i++) {
                    listener.accept(nanos);
                }
            } catch (Throwable failure) {
                PoolLogger.reportUncaught(failure);
            }
        }
    }

    /** Returns an action that removes the listener. */
    public Runnable addListener(LongConsumer listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
        return () -> listeners.remove(listener);
    }
}
