package io.surgepool.bench.dispatch;

import io.surgepool.bench.Options;
import io.surgepool.bench.Workloads;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.TrialResults;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Lets pools alternate in JMH, each trial in a new JVM. */
final class JmhRunner {
    /** The forks inherit these. Touching the heap first keeps page faults out of the measurement. */
    static final List<String> JVM_ARGS = List.of(
            "-Xms256m",
            "-Xmx256m",
            "-XX:+AlwaysPreTouch",
            // JMH's use of Unsafe would print four lines of warning for each trial.
            "-Dsun.misc.unsafe.memory.access=allow");

    /** Busy cores leave the JIT compiler little time, and it needs more than a second. */
    private static final int WARMUP_ITERATIONS = 6;

    private static final int MEASURED_ITERATIONS = 5;
    private static final int SHOTS_PER_SECOND = 6;

    private final Report report;
    private final int rounds;
    private final double seconds;

    /**
     * The result of one trial.
     *
     * @param score thousands of tasks a second, or milliseconds for a single shot
     * @param bytes allocation per task, on all threads
     */
    record Trial(double score, double bytes) {}

    private interface TrialRunner {
        Trial runTrial(String pool) throws RunnerException;
    }

    JmhRunner(Options options, Report report) {
        this.report = report;
        rounds = options.getRoundCount(3, 1);
        seconds = options.getSeconds(3.3);
    }

    TrialResults<Trial> measureBatches(BatchShape shape, List<String> pools) throws IOException {
        TimeValue iteration =
                TimeValue.microseconds((long) (seconds * 1e6 / (WARMUP_ITERATIONS + MEASURED_ITERATIONS)));
        return runTrials(shape.name(), pools, pool -> {
            RunResult result = new Runner(createForkOptions(BatchBenchmark.class, pool, shape.threads())
                            .param("tasks", String.valueOf(shape.tasks()))
                            .param("blockMicros", String.valueOf(shape.blockMicros()))
                            .param("computeTokens", String.valueOf(Workloads.convertToTokens(shape.computeMicros())))
                            .threads(shape.producers())
                            .warmupIterations(WARMUP_ITERATIONS)
                            .warmupTime(iteration)
                            .measurementIterations(MEASURED_ITERATIONS)
                            .measurementTime(iteration)
                            .addProfiler(GCProfiler.class)
                            .build())
                    .runSingle();
            Result<?> allocation = result.getSecondaryResults().get("gc.alloc.rate.norm");
            return new Trial(
                    getMedian(result.getPrimaryResult()) * shape.tasks(),
                    allocation == null ? Double.NaN : getMedian(allocation) / shape.tasks());
        });
    }

    /** Most shots are for warming up, since each runs the pool's code only briefly. */
    TrialResults<Trial> measureWarmShots(
            Class<? extends PoolBenchmark> benchmark, String name, int threads, List<String> pools) throws IOException {
        int shots = (int) Math.ceil(seconds * SHOTS_PER_SECOND);
        return runTrials(
                name,
                pools,
                pool -> runSingleShots(createForkOptions(benchmark, pool, threads)
                        .warmupIterations(2 * shots)
                        .measurementIterations(shots)));
    }

    TrialResults<Trial> measureFirstStarts(String name, int threads, List<String> pools) throws IOException {
        return runTrials(
                name,
                pools,
                pool -> runSingleShots(createForkOptions(ColdBenchmark.class, pool, threads)
                        .forks((int) Math.ceil(seconds))
                        .warmupIterations(0)
                        .measurementIterations(1)));
    }

    private static Trial runSingleShots(ChainedOptionsBuilder options) throws RunnerException {
        RunResult result = new Runner(options.mode(Mode.SingleShotTime).build()).runSingle();
        return new Trial(getMedian(result.getPrimaryResult()), Double.NaN);
    }

    private TrialResults<Trial> runTrials(String shape, List<String> pools, TrialRunner runner) throws IOException {
        TrialResults<Trial> results = new TrialResults<>();
        for (int round = 0; round < rounds; round++) {
            for (String pool : Options.orderForRound(pools, round)) {
                report.runStep(shape + " on " + pool, () -> {
                    Trial trial = runner.runTrial(pool);
                    results.add(pool, trial);
                    report.printProgress("  %s %s %s".formatted(shape, pool, Table.format(trial.score())));
                });
            }
        }
        return results;
    }

    private ChainedOptionsBuilder createForkOptions(
            Class<? extends PoolBenchmark> benchmark, String pool, int threads) {
        return new OptionsBuilder()
                .include(benchmark.getName())
                .param("pool", pool)
                .param("threads", String.valueOf(threads))
                .forks(1)
                .timeUnit(TimeUnit.MILLISECONDS)
                // A stranded task fails the trial instead of hanging the run.
                .timeout(TimeValue.seconds(20 + (long) seconds))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
    }

    private static double getMedian(Result<?> result) {
        return result.getStatistics().getPercentile(50);
    }
}
