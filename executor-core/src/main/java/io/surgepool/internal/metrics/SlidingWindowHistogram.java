package io.surgepool.internal.metrics;

import io.surgepool.monitor.Timing;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongBinaryOperator;

/**
 * The durations of the last minute, in 16 buckets per power of two, so that a bucket's midpoint is within 3.2% of its
 * values.
 *
 * <p>Writers only add to striped running totals, and never block. Readers and {@link #rotateWindow} hold this object's
 * lock. A reader subtracts the totals at the start of the window.
 */
public final class SlidingWindowHistogram {
    private static final int SUB_BITS = 4;
    private static final int SUB_BUCKETS = 1 << SUB_BITS;
    private static final int MAX_VALUE_BITS = 52;
    private static final int BUCKETS = (MAX_VALUE_BITS - SUB_BITS + 1) * SUB_BUCKETS;
    private static final int SUM = BUCKETS;
    private static final int MAX = BUCKETS + 1;
    private static final int CELLS = BUCKETS + 2;
    private static final int MAX_STRIPES = 64;
    private static final int SLICES = 6;
    private static final long SLICE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Linked with the class, because the first workers of a JVM would each link it, at about 1 ms each. */
    private static final LongBinaryOperator MAX_OPERATOR = Math::max;

    private final AtomicReferenceArray<AtomicLongArray> stripes;
    private final int stripeMask;

    /** The totals at the end of each past slice, oldest first, with that slice's own maximum. */
    private final Deque<long[]> slices = new ArrayDeque<>();

    private long sliceNumber = Long.MIN_VALUE;

    public SlidingWindowHistogram(int cores) {
        stripes = new AtomicReferenceArray<>(Math.min(MAX_STRIPES, Integer.highestOneBit(cores) * 2));
        stripeMask = stripes.length() - 1;
    }

    public void record(int stripe, long nanos, int weight) {
        long value = Math.clamp(nanos, 0, (1L << MAX_VALUE_BITS) - 1);
        AtomicLongArray cells = stripes.get(stripe & stripeMask);
        if (cells == null) {
            stripes.compareAndSet(stripe & stripeMask, null, new AtomicLongArray(CELLS));
            cells = stripes.get(stripe & stripeMask);
        }
        if (value > cells.get(MAX)) {
            cells.accumulateAndGet(MAX, value, MAX_OPERATOR);
        }
        cells.getAndAdd(SUM, value * weight);
        cells.getAndAdd(getBucketIndex(value), weight);
    }

    private static int getBucketIndex(long value) {
        int shift = Math.max(0, Long.SIZE - 1 - SUB_BITS - Long.numberOfLeadingZeros(value));
        return shift * SUB_BUCKETS + (int) (value >>> shift);
    }

    private static long getBucketMidpoint(int bucket) {
        int shift = Math.max(0, bucket / SUB_BUCKETS - 1);
        return ((long) (bucket - shift * SUB_BUCKETS) << shift) + (1L << shift) / 2;
    }

    public static long getNanosUntilRotation(long nowNanos) {
        return SLICE_NANOS - Math.floorMod(nowNanos, SLICE_NANOS);
    }

    /** Advances the window to {@code nowNanos}. */
    public synchronized void rotateWindow(long nowNanos) {
        long current = Math.floorDiv(nowNanos, SLICE_NANOS);
        long elapsedSlices = sliceNumber == Long.MIN_VALUE ? 0 : Math.min(current - sliceNumber, SLICES);
        sliceNumber = current;
        for (int i = 0; i < elapsedSlices; i++) {
            slices.addLast(computeTotals(true));
            if (slices.size() > SLICES) {
                slices.removeFirst();
            }
        }
    }

    private long[] computeTotals(boolean resetMax) {
        long[] totals = new long[CELLS];
        for (int i = 0; i < stripes.length(); i++) {
            AtomicLongArray cells = stripes.get(i);
            if (cells != null) {
                for (int cell = 0; cell <= SUM; cell++) {
                    totals[cell] += cells.get(cell);
                }
                totals[MAX] = Math.max(totals[MAX], resetMax ? cells.getAndSet(MAX, 0) : cells.get(MAX));
            }
        }
        return totals;
    }

    private synchronized void addWindowTo(long[] window) {
        long[] totals = computeTotals(false);
        long[] before = slices.size() == SLICES ? slices.getFirst() : new long[CELLS];
        for (int cell = 0; cell <= SUM; cell++) {
            window[cell] += totals[cell] - before[cell];
        }
        window[MAX] = Math.max(window[MAX], totals[MAX]);
        for (long[] slice : slices) {
            if (slice != before) {
                window[MAX] = Math.max(window[MAX], slice[MAX]);
            }
        }
    }

    public static Timing summarize(List<SlidingWindowHistogram> histograms) {
        long[] window = new long[CELLS];
        histograms.forEach(histogram -> histogram.addWindowTo(window));
        long count = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            count += window[bucket];
        }
        return new Timing(
                count,
                Duration.ofNanos(window[SUM]),
                computePercentile(window, count, 50),
                computePercentile(window, count, 90),
                computePercentile(window, count, 99),
                Duration.ofNanos(window[MAX]));
    }

    private static Duration computePercentile(long[] window, long count, int percent) {
        long rank = (count * percent + 99) / 100;
        int bucket = 0;
        for (long seen = window[0]; seen < rank; seen += window[bucket]) {
            bucket++;
        }
        return Duration.ofNanos(Math.min(getBucketMidpoint(bucket), window[MAX]));
    }
}
