package io.surgepool.bench.dispatch;

import io.surgepool.bench.Options;
import io.surgepool.bench.Shape;
import io.surgepool.bench.Suite;
import io.surgepool.bench.dispatch.JmhRunner.Trial;
import io.surgepool.bench.report.Plot;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.TrialResults;
import java.util.List;
import java.util.Set;

/** Each way of reaching the pool, against calling {@code execute} on the bare pool. */
public final class EntrySuite implements Suite {
    private static final String BARE = "surge";
    private static final Set<String> SHAPES = Set.of("one", "burst-1000", "burst-4x1000");

    @Override
    public String getName() {
        return "entry";
    }

    @Override
    public List<? extends Shape> getShapes() {
        return getBatches();
    }

    private static List<BatchShape> getBatches() {
        return BatchShape.ALL.stream()
                .filter(shape -> SHAPES.contains(shape.name()))
                .toList();
    }

    @Override
    public List<String> getPools() {
        return List.of("partition", "decorator", BARE, "submit", "injected");
    }

    @Override
    public List<String> getJvmArguments() {
        return JmhRunner.JVM_ARGS;
    }

    @Override
    public void run(Options options, Report report) throws Exception {
        JmhRunner jmh = new JmhRunner(options, report);
        List<String> entries = options.selectPools(getPools());
        Table table = report.addTable(
                "Entry points",
                "Each against `execute` on the bare pool, which is `" + BARE + "`.",
                List.of("shape", "entry", "thousand tasks/s", "ratio to bare", "added ns per task", "bytes per task"));
        Plot plot = new Plot("Throughput by entry point", "ratio to the bare pool");
        for (BatchShape shape : options.selectShapes(getBatches())) {
            TrialResults<Trial> trials = jmh.measureBatches(shape, entries);
            for (String entry : entries) {
                double rate = trials.getMedian(entry, Trial::score);
                double ratio = trials.getRatio(entry, BARE, Trial::score);
                double addedNanos = 1e6 / rate * (1 - ratio);
                table.addRow(shape.name(), entry, rate, ratio, addedNanos, trials.getMedian(entry, Trial::bytes));
                plot.add(entry, shape.name(), ratio);
            }
        }
        plot.drawBars(report, "throughput");
    }
}
