package io.surgepool.bench.http;

import static io.surgepool.bench.http.ServerFixture.CONTROL;
import static io.surgepool.bench.http.ServerFixture.STOCK;
import static io.surgepool.bench.http.ServerFixture.SURGE;

import io.surgepool.bench.Options;
import io.surgepool.bench.Shape;
import io.surgepool.bench.Suite;
import io.surgepool.bench.http.ServerFixture.Trial;
import io.surgepool.bench.report.Plot;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.TrialResults;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Real Tomcats in one JVM, loaded in alternating trials. Each shape gets new pools, so that none starts with another's threads. */
public final class HttpSuite implements Suite {
    private static final int MAX_SHAPE_WARMUP_PASSES = 10;
    private static final long MAX_COMPILATION_MILLIS_PER_PASS = 20;

    @Override
    public String getName() {
        return "http";
    }

    @Override
    public List<? extends Shape> getShapes() {
        return HttpShape.ALL;
    }

    @Override
    public List<String> getPools() {
        // Stock's trial is always next to both of those that are compared with it.
        return List.of(SURGE, STOCK, CONTROL);
    }

    @Override
    public List<String> getJvmArguments() {
        return List.of("-Xms1g", "-Xmx4g", "-XX:+AlwaysPreTouch");
    }

    @Override
    public void run(Options options, Report report) throws Exception {
        Table ratios = report.addTable(
                "Ratios to stock",
                "Medians of the ratios within each round. Noise is the same throughput ratio for a second stock pool."
                        + " In `listener`, `scrape`, `limits` and `partition`, stock is Surgepool without that"
                        + " feature; in `rejections` it is Surgepool serving the requests that are rejected with 503;"
                        + " in `virtual-*` it is Tomcat's virtual-thread executor. The number in a path is"
                        + " microseconds.",
                List.of("shape", "load", "throughput", "range", "noise", "p99", "CPU per request"));
        Table results = report.addTable(
                "Figures",
                "Medians over the rounds. CPU and context switches are the server's.",
                List.of(
                        "shape",
                        "pool",
                        "requests/s",
                        "p50 ms",
                        "p99 ms",
                        "CPU us/request",
                        "switches/request",
                        "peak threads"));
        Plot plot = new Plot("HTTP throughput", "ratio to stock");
        Set<String> compiled = new HashSet<>();
        for (HttpShape shape : options.selectShapes(HttpShape.ALL)) {
            report.runStep(shape.name(), () -> {
                Map<String, ServerFixture> fixtures = new LinkedHashMap<>();
                try {
                    for (String pool : options.selectPools(getPools())) {
                        fixtures.put(pool, new ServerFixture(shape, pool));
                    }
                    warmUp(options, shape, fixtures, compiled);
                    TrialResults<Trial> trials = runTrials(options, report, shape, fixtures);
                    fixtures.forEach((pool, fixture) -> {
                        report.printProgress(addResultRow(results, shape, pool, trials, fixture));
                        plot.add(pool, shape.name(), trials.getRatio(pool, STOCK, Trial::getRequestsPerSecond));
                    });
                    report.printProgress(addRatioRow(ratios, shape, trials));
                } finally {
                    for (ServerFixture fixture : fixtures.values()) {
                        fixture.close();
                    }
                }
            });
        }
        plot.drawBars(report, "throughput");
    }

    /** New code is warmed at low concurrency first, since hundreds of runnable threads starve the JIT compiler. */
    private static void warmUp(
            Options options, HttpShape shape, Map<String, ServerFixture> fixtures, Set<String> compiled)
            throws Exception {
        LoadGenerator client = shape.client() == LoadGenerator.PACED ? LoadGenerator.WRK : shape.client();
        boolean isNew = compiled.add(client + " " + shape.isVirtual() + " " + shape.isSpring());
        String warmupPath = shape.isSpring() ? shape.path() : "/hello";
        double seconds = Math.min(1, options.getSeconds(1));
        // Spring has several times as much code to compile.
        int passCount = !isNew ? 0 : shape.isSpring() ? 8 : 3;
        for (int pass = 0; pass < passCount; pass++) {
            for (ServerFixture fixture : fixtures.values()) {
                fixture.runTrial(client, warmupPath, Math.min(4, 1 << pass), seconds);
            }
        }
        if (!shape.path().equals("/hello") && compiled.add(shape.path()) && !shape.hasManyConnections()) {
            for (ServerFixture fixture : fixtures.values()) {
                fixture.runTrial(client, shape.path(), 8, 2 * seconds);
            }
        }
        // A compilation stalls requests for milliseconds, which would be the p99 of a few connections.
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        for (int pass = 0; pass < MAX_SHAPE_WARMUP_PASSES; pass++) {
            long startMillis = compiler.getTotalCompilationTime();
            for (ServerFixture fixture : fixtures.values()) {
                fixture.runTrial(shape.client(), shape.path(), shape.connections(), 2 * seconds);
            }
            if (compiler.getTotalCompilationTime() - startMillis <= MAX_COMPILATION_MILLIS_PER_PASS) {
                break;
            }
        }
    }

    private static TrialResults<Trial> runTrials(
            Options options, Report report, HttpShape shape, Map<String, ServerFixture> fixtures) throws Exception {
        int rounds = shape.hasManyConnections() ? options.getRoundCount(3, 1) : options.getRoundCount(9, 3);
        double seconds = options.getSeconds(1) * (shape.hasManyConnections() ? 4 : 1);
        TrialResults<Trial> trials = new TrialResults<>();
        for (int round = 0; round < rounds; round++) {
            for (Map.Entry<String, ServerFixture> fixture :
                    Options.orderForRound(List.copyOf(fixtures.entrySet()), round)) {
                Trial trial = fixture.getValue().runTrial(shape.client(), shape.path(), shape.connections(), seconds);
                trials.add(fixture.getKey(), trial);
                if (!fixture.getValue().isExpected(trial.load())) {
                    report.recordFault(shape.name() + " on " + fixture.getKey() + ": " + trial.load());
                }
            }
        }
        return trials;
    }

    private static String addResultRow(
            Table table, HttpShape shape, String pool, TrialResults<Trial> trials, ServerFixture fixture) {
        return table.addRow(
                shape.name(),
                pool,
                trials.getMedian(pool, Trial::getRequestsPerSecond),
                trials.getMedian(pool, Trial::getP50Millis),
                trials.getMedian(pool, Trial::getP99Millis),
                trials.getMedian(pool, Trial::getCpuMicrosPerRequest),
                trials.getMedian(pool, Trial::getSwitchesPerRequest),
                fixture.getPeakThreadCount());
    }

    private static String addRatioRow(Table table, HttpShape shape, TrialResults<Trial> trials) {
        DoubleSummaryStatistics range =
                trials.getRatios(SURGE, STOCK, Trial::getRequestsPerSecond).summaryStatistics();
        return table.addRow(
                shape.name(),
                shape.description(),
                shape.targets().throughput().formatResult(trials.getRatio(SURGE, STOCK, Trial::getRequestsPerSecond)),
                range.getCount() == 0 ? "-" : Table.format(range.getMin()) + " to " + Table.format(range.getMax()),
                trials.getRatio(CONTROL, STOCK, Trial::getRequestsPerSecond),
                shape.targets().p99().formatResult(trials.getRatio(SURGE, STOCK, Trial::getP99Millis)),
                shape.targets().cpu().formatResult(trials.getRatio(SURGE, STOCK, Trial::getCpuMicrosPerRequest)));
    }
}
