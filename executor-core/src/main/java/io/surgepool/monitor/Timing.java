package io.surgepool.monitor;

import java.time.Duration;

/**
 * A summary of recent durations. Percentiles are within 5% of exact, and everything is zero when nothing was
 * measured. Above a million tasks a second, one task in 64 is timed and represents the others.
 *
 * @param count how many durations
 * @param sum their total
 * @param p50 the median
 * @param p90 the 90th percentile
 * @param p99 the 99th percentile
 * @param max the longest
 */
public record Timing(long count, Duration sum, Duration p50, Duration p90, Duration p99, Duration max) {}
