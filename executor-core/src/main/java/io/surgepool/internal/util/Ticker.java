package io.surgepool.internal.util;

/** A monotonic clock in nanoseconds, which tests replace. */
@FunctionalInterface
public interface Ticker {
    long readNanos();
}
