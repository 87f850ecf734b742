package io.surgepool.bench.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Each pool's results on one shape, a result per round. What was not measured reads as NaN.
 *
 * @param <T> the result of one trial
 */
public final class TrialResults<T> {
    private final Map<String, List<T>> byPool = new HashMap<>();

    /** Returns the value that the given quantile of all values does not exceed, or NaN if there are none. */
    public static double computePercentile(DoubleStream values, double quantile) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? Double.NaN : sorted[Math.max(0, (int) Math.ceil(quantile * sorted.length) - 1)];
    }

    public static double computeMedian(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? Double.NaN : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public double getMedian(String pool, ToDoubleFunction<T> metric) {
        return computeMedian(getResults(pool).stream().mapToDouble(metric));
    }

    public void add(String pool, T result) {
        byPool.computeIfAbsent(pool, name -> new ArrayList<>()).add(result);
    }

    public List<T> getResults(String pool) {
        return byPool.getOrDefault(pool, List.of());
    }

    public List<Double> getMedians(List<String> pools, ToDoubleFunction<T> metric) {
        return pools.stream().map(pool -> getMedian(pool, metric)).toList();
    }

    /** Returns the ratio within each round, where both pools met much the same machine. */
    public DoubleStream getRatios(String pool, String baseline, ToDoubleFunction<T> metric) {
        return IntStream.range(
                        0,
                        Math.min(getResults(pool).size(), getResults(baseline).size()))
                .mapToDouble(round -> metric.applyAsDouble(getResults(pool).get(round))
                        / metric.applyAsDouble(getResults(baseline).get(round)));
    }

    public double getRatio(String pool, String baseline, ToDoubleFunction<T> metric) {
        return computeMedian(getRatios(pool, baseline, metric));
    }

    /** Returns the measured pool with the highest figure, or a dash. */
    public String findBestPool(List<String> pools, ToDoubleFunction<T> metric) {
        return pools.stream()
                .filter(byPool::containsKey)
                .max((a, b) -> Double.compare(getMedian(a, metric), getMedian(b, metric)))
                .orElse("-");
    }
}
