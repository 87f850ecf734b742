package io.surgepool.bench.incident;

import io.surgepool.bench.Options;
import io.surgepool.bench.Shape;
import io.surgepool.bench.Suite;
import io.surgepool.bench.incident.Incident.Trial;
import io.surgepool.bench.report.Plot;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.Target;
import io.surgepool.bench.server.RequestLog;
import io.surgepool.bench.server.RequestResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Surgepool on default settings, beside stock Tomcat and three concurrency limiters on stock Tomcat. */
public final class IncidentSuite implements Suite {
    private static final double PLOT_STEP_SECONDS = 0.5;

    private record Result(List<Measurement> measurements, RequestLog log) {}

    @Override
    public String getName() {
        return "incidents";
    }

    @Override
    public List<? extends Shape> getShapes() {
        return IncidentCatalog.ALL;
    }

    @Override
    public List<String> getPools() {
        return LocalServer.ALL_POOLS;
    }

    @Override
    public List<String> getJvmArguments() {
        return List.of("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch");
    }

    @Override
    public void run(Options options, Report report) throws Exception {
        List<String> pools = options.selectPools(getPools());
        double seconds = options.getSeconds(10);
        Table results = report.addTable(
                "Results",
                "Incidents last " + seconds + " s. Goodput is responses within the client's timeout, as a share of"
                        + " capacity. Latency runs from a request's scheduled time, and is infinite if it was not"
                        + " served. The verdicts are on Surgepool.",
                Table.toCells("shape", "measurement", pools));
        Table method = report.addTable(
                "Shapes",
                "A high send lag means that the client was short of CPU, which distorts that shape.",
                List.of("shape", "work", "pools ran", "highest p99 send lag ms"));
        warmUp(pools, seconds);
        for (Incident incident : options.selectShapes(IncidentCatalog.ALL)) {
            List<String> selected =
                    pools.stream().filter(incident.pools()::contains).toList();
            boolean concurrent = incident.concurrent() && !options.isSerial();
            if (!selected.isEmpty()) {
                report.runStep(incident.name(), () -> {
                    Map<String, Result> byPool = new LinkedHashMap<>();
                    for (List<String> batch : concurrent
                            ? List.of(selected)
                            : selected.stream().map(List::of).toList()) {
                        byPool.putAll(runTrials(incident, batch, seconds));
                    }
                    addResultRows(report, results, incident, pools, byPool);
                    double lagMillis = byPool.values().stream()
                            .mapToDouble(result -> result.log.computeSendLagMillis(0.99))
                            .max()
                            .orElseThrow();
                    method.addRow(
                            incident.name(),
                            incident.description(),
                            concurrent ? "concurrently" : "serially",
                            lagMillis);
                    checkStatuses(report, incident, byPool);
                    if (!incident.group().equals("saturated")) {
                        createPlot(incident, byPool).drawLines(report, incident.name());
                    }
                });
            }
        }
    }

    /** Compiles the code at low concurrency, and then that for waiting, rejecting and disconnecting. */
    private static void warmUp(List<String> pools, double seconds) throws Exception {
        double stepSeconds = Math.min(1, seconds / 10);
        for (String pool : pools) {
            try (LocalServer server = new LocalServer(pool, 4, 2).start()) {
                LoadDriver driver = new LoadDriver(server.getPort());
                driver.addPoissonArrivals("/catalog/{id}?sleep=0", 0, stepSeconds, 3000);
                driver.sendRequests();
                driver.addPoissonArrivals("/quote/{id}?sleep=10", 0, stepSeconds, 1500);
                driver.sendRequests(LoadDriver.CLIENT_TIMEOUT.dividedBy(10), 0);
            }
        }
    }

    /** No server starts or stops while another is measured. */
    private static Map<String, Result> runTrials(Incident incident, List<String> pools, double seconds)
            throws Exception {
        Map<String, Trial> trials = new LinkedHashMap<>();
        try (ExecutorService clients = Executors.newCachedThreadPool()) {
            for (String pool : pools) {
                trials.put(pool, incident.trials().createTrial(pool));
            }
            System.gc();
            Map<String, Future<Result>> futures = new LinkedHashMap<>();
            trials.forEach((pool, trial) -> futures.put(pool, clients.submit(() -> {
                LoadDriver driver = new LoadDriver(trial.server().getPort());
                return new Result(trial.workload().measure(driver, seconds), driver.getLog());
            })));
            Map<String, Result> results = new LinkedHashMap<>();
            for (Map.Entry<String, Future<Result>> future : futures.entrySet()) {
                results.put(future.getKey(), future.getValue().get());
            }
            return results;
        } finally {
            for (Trial trial : trials.values()) {
                trial.server().close();
            }
        }
    }

    private static void addResultRows(
            Report report, Table table, Incident incident, List<String> pools, Map<String, Result> byPool) {
        List<Measurement> rows = byPool.values().iterator().next().measurements;
        for (int index = 0; index < rows.size(); index++) {
            Measurement row = rows.get(index);
            double divisor = row.relativeToStock() ? getValue(byPool, LocalServer.STOCK, index) : 1;
            List<String> cells = new ArrayList<>();
            for (String pool : pools) {
                // Surgepool is the first pool if it ran, so the row's target is its own.
                Target target = pool.equals(LocalServer.SURGE) ? row.target() : Target.NONE;
                cells.add(target.formatResult(getValue(byPool, pool, index) / divisor));
            }
            report.printProgress(table.addRow(incident.name(), row.name(), cells));
        }
    }

    private static double getValue(Map<String, Result> byPool, String pool, int index) {
        Result result = byPool.get(pool);
        return result != null ? result.measurements.get(index).value() : Double.NaN;
    }

    /** Any status but a success or a rejection means that the trial measured something else. */
    private static void checkStatuses(Report report, Incident incident, Map<String, Result> byPool) {
        byPool.forEach((pool, result) -> result.log.results().stream()
                .filter(each -> !each.isServed() && !each.isRejected() && each.status() != RequestResult.NO_RESPONSE)
                .findFirst()
                .ifPresent(unexpected -> report.recordFault(incident.name() + " on " + pool + ": " + unexpected)));
    }

    private static Plot createPlot(Incident incident, Map<String, Result> byPool) {
        Plot plot = new Plot(incident.name(), "responses in time per second");
        byPool.forEach((pool, result) -> {
            double endSeconds = result.log.results().stream()
                    .mapToDouble(RequestResult::getEndSeconds)
                    .max()
                    .orElse(0);
            for (int step = 0; step * PLOT_STEP_SECONDS < endSeconds; step++) {
                double start = step * PLOT_STEP_SECONDS;
                plot.add(
                        pool,
                        start + PLOT_STEP_SECONDS / 2,
                        result.log.computeServedPerSecond(start, start + PLOT_STEP_SECONDS));
            }
        });
        return plot;
    }
}
