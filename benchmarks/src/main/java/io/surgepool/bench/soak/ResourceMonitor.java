package io.surgepool.bench.soak;

import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.report.Plot;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.TrialResults;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Samples the live heap and the threads over a run, and checks whether they stayed flat. */
final class ResourceMonitor {
    static final int SAMPLE_COUNT = 20;

    private static final double HEAP_TOLERANCE_MEGABYTES = 4;
    private static final int THREAD_TOLERANCE = 8;

    private final String shape;
    private final Report report;
    private final int maxThreadCount;
    private final long startNanos = System.nanoTime();
    private final List<Double> megabytes = new ArrayList<>();
    private final Plot plot;
    private int peakThreads;

    /** Starts monitoring a JVM that may start {@code additionalThreadCount} threads. */
    ResourceMonitor(String shape, Report report, int additionalThreadCount) {
        this.shape = shape;
        this.report = report;
        maxThreadCount = SystemUtilities.getThreadCount() + additionalThreadCount + THREAD_TOLERANCE;
        plot = new Plot("Heap and threads: " + shape, "MB, threads");
    }

    void recordSample(long completedCount) {
        int threads = SystemUtilities.getThreadCount();
        double heap = SystemUtilities.measureLiveHeapMegabytes();
        peakThreads = Math.max(peakThreads, threads);
        megabytes.add(heap);
        plot.add("live heap, MB", getElapsedSeconds(), heap);
        plot.add("threads", getElapsedSeconds(), threads);
        report.printProgress("  %s: %,d done, %.1f MB, %d threads".formatted(shape, completedCount, heap, threads));
    }

    /** Adds the run's row. The heap is flat if its last quarter is no higher than its second; the first is warm-up. */
    void addResultRow(Table table, long completedCount) throws IOException {
        double early = getQuarterMedian(1);
        double late = getQuarterMedian(3);
        boolean flat = late <= early + HEAP_TOLERANCE_MEGABYTES && peakThreads <= maxThreadCount;
        String row = table.addRow(
                shape,
                "%,d".formatted(completedCount),
                getElapsedSeconds(),
                early,
                late,
                peakThreads + " of " + maxThreadCount,
                flat ? "flat" : "GROWING");
        if (flat) {
            report.printProgress(row);
        } else {
            report.recordFault(row);
        }
        plot.drawLines(report, shape);
    }

    private double getQuarterMedian(int index) {
        int size = megabytes.size();
        return TrialResults.computeMedian(megabytes.subList(size * index / 4, size * (index + 1) / 4).stream()
                .mapToDouble(Double::doubleValue));
    }

    private double getElapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
