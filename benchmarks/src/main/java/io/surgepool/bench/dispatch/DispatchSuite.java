package io.surgepool.bench.dispatch;

import static io.surgepool.bench.report.Table.toCells;

import io.surgepool.bench.Options;
import io.surgepool.bench.Shape;
import io.surgepool.bench.Suite;
import io.surgepool.bench.dispatch.JmhRunner.Trial;
import io.surgepool.bench.report.Plot;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.Target;
import io.surgepool.bench.report.TrialResults;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Surgepool beside its peers, with no server around them. */
public final class DispatchSuite implements Suite {
    private static final Shape COLD = new Shape.Plain("cold", "cold", "ms until a new pool runs 200 blocking tasks");
    private static final Shape COLD_JVM = new Shape.Plain("cold-jvm", "cold", "the same, the first time in a JVM");
    private static final Shape WORKLOAD_CHANGE = new Shape.Plain(
            "workload-change", "workload-change", "ms until 150 blocking tasks run, in a burst of empty ones");
    private static final Shape LOW_RATE =
            new Shape.Plain("low-rate", "footprint", "us of CPU per empty task, 25,000 a second");
    private static final Shape MEMORY = new Shape.Plain("memory", "footprint", "bytes per task, a million queued");
    private static final Shape IDLE = new Shape.Plain("idle", "footprint", "us of CPU a second, 200 idle threads");

    /** A thousandth of a core, the least that top shows. */
    private static final Target NO_MEASURABLE_CPU = Target.atMost(1000);

    private static final List<String> REFERENCES = List.of("ring", "forkjoin", "virtual");

    @Override
    public String getName() {
        return "dispatch";
    }

    @Override
    public List<Shape> getShapes() {
        return Stream.concat(
                        BatchShape.ALL.stream(), Stream.of(COLD, COLD_JVM, WORKLOAD_CHANGE, LOW_RATE, MEMORY, IDLE))
                .toList();
    }

    @Override
    public List<String> getPools() {
        // The Surgepool variants go between the peers, so that no peer's trial is far from theirs in time.
        return toCells(
                PoolFixture.PEERS.subList(0, 2),
                PoolFixture.SURGEPOOL_VARIANTS,
                PoolFixture.PEERS.subList(2, 4),
                REFERENCES);
    }

    @Override
    public List<String> getJvmArguments() {
        return JmhRunner.JVM_ARGS;
    }

    @Override
    public void run(Options options, Report report) throws Exception {
        JmhRunner jmh = new JmhRunner(options, report);
        List<String> pools = options.selectPools(getPools());
        List<String> comparedPools =
                pools.stream().filter(pool -> !REFERENCES.contains(pool)).toList();
        runBatches(options, report, jmh, pools, comparedPools);

        Table costs = report.addTable(
                "Starts, memory and CPU",
                "Lower is better. The verdicts are on the ratio to stock, except for idling.",
                toCells("shape", "figure", comparedPools, mapSurgepoolVariants(pool -> pool + " verdict")));
        if (options.isSelected(COLD)) {
            TrialResults<Trial> cold = jmh.measureWarmShots(
                    ColdBenchmark.class, COLD.name(), BatchShape.DEFAULT_THREAD_COUNT, comparedPools);
            report.printProgress(addStockComparison(costs, COLD, comparedPools, cold, Trial::score));
        }
        if (options.isSelected(COLD_JVM)) {
            TrialResults<Trial> cold =
                    jmh.measureFirstStarts(COLD_JVM.name(), BatchShape.DEFAULT_THREAD_COUNT, comparedPools);
            report.printProgress(addStockComparison(costs, COLD_JVM, comparedPools, cold, Trial::score));
        }
        if (options.isSelected(WORKLOAD_CHANGE)) {
            TrialResults<Trial> workloadChange = jmh.measureWarmShots(
                    WorkloadChangeBenchmark.class,
                    WORKLOAD_CHANGE.name(),
                    BatchShape.DEFAULT_THREAD_COUNT,
                    comparedPools);
            report.printProgress(
                    addStockComparison(costs, WORKLOAD_CHANGE, comparedPools, workloadChange, Trial::score));
        }
        if (options.isSelected(LOW_RATE)) {
            TrialResults<Double> cpu = ResourceCosts.measureCpuAtLowRate(comparedPools, options.getRoundCount(3, 1));
            report.printProgress(addStockComparison(costs, LOW_RATE, comparedPools, cpu, Double::doubleValue));
        }
        if (options.isSelected(MEMORY)) {
            report.printProgress(addStockComparison(
                    costs,
                    MEMORY,
                    comparedPools,
                    ResourceCosts.measureBytesPerQueuedTask(comparedPools),
                    Double::doubleValue));
        }
        if (options.isSelected(IDLE)) {
            TrialResults<Double> idle = ResourceCosts.measureIdleCpu(comparedPools, options.getSeconds(20, 1));
            report.printProgress(costs.addRow(
                    IDLE.name(),
                    IDLE.description(),
                    idle.getMedians(comparedPools, Double::doubleValue),
                    mapSurgepoolVariants(
                            pool -> NO_MEASURABLE_CPU.formatResult(idle.getMedian(pool, Double::doubleValue)))));
        }
    }

    private static void runBatches(
            Options options, Report report, JmhRunner jmh, List<String> pools, List<String> comparedPools)
            throws IOException {
        Table throughput = report.addTable(
                "Throughput",
                "Thousands of tasks a second. Work is producers x tasks in a batch. The references (" + REFERENCES
                        + ") are not peers. `ring` runs only empty tasks, and the others only at 200 threads.",
                toCells("shape", "work", pools, "best peer", mapSurgepoolVariants(pool -> pool + " / best")));
        Table allocation = report.addTable(
                "Allocation",
                "Bytes per task on all threads, including the benchmark's latch for each batch.",
                toCells("shape", "work", comparedPools, mapSurgepoolVariants(pool -> pool + " / stock")));
        Plot plot = new Plot("Dispatch throughput", "ratio to the best peer");
        for (BatchShape shape : options.selectShapes(BatchShape.ALL)) {
            TrialResults<Trial> trials = jmh.measureBatches(
                    shape,
                    pools.stream().filter(pool -> supportsShape(pool, shape)).toList());
            String best = trials.findBestPool(PoolFixture.PEERS, Trial::score);
            report.printProgress(throughput.addRow(
                    shape.name(),
                    shape.description(),
                    trials.getMedians(pools, Trial::score),
                    best,
                    mapSurgepoolVariants(pool ->
                            Target.atLeast(shape.target()).formatResult(trials.getRatio(pool, best, Trial::score)))));
            addStockComparison(allocation, shape, comparedPools, trials, Trial::bytes);
            comparedPools.forEach(pool -> plot.add(pool, shape.name(), trials.getRatio(pool, best, Trial::score)));
        }
        plot.drawBars(report, "throughput");
    }

    private static boolean supportsShape(String pool, BatchShape shape) {
        if (pool.equals("ring")) {
            return shape.blockMicros() == 0 && shape.computeMicros() == 0;
        }
        return !REFERENCES.contains(pool) || shape.threads() == BatchShape.DEFAULT_THREAD_COUNT;
    }

    private static <T> String addStockComparison(
            Table table, Shape shape, List<String> pools, TrialResults<T> results, ToDoubleFunction<T> cost) {
        return table.addRow(
                shape.name(),
                shape.description(),
                results.getMedians(pools, cost),
                mapSurgepoolVariants(pool -> Target.atMost(shape.equals(COLD_JVM) ? 1.1 : 1)
                        .formatResult(results.getRatio(pool, "stock", cost))));
    }

    private static List<String> mapSurgepoolVariants(Function<String, String> cell) {
        return PoolFixture.SURGEPOOL_VARIANTS.stream().map(cell).toList();
    }
}
