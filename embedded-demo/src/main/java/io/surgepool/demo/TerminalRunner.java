package io.surgepool.demo;

import io.surgepool.demo.RequestRecorder.Summary;
import java.io.PrintWriter;
import java.util.Objects;

/** Runs scenarios, and prints one row per second, the totals and the summary sentence. */
final class TerminalRunner {
    private static final String ROW_FORMAT = "%3s | %-37s | %s%n";
    private static final String CELLS_FORMAT = "%7s %7s %7s %6s %6s";
    private static final int BASELINE_SECONDS = 3;

    private final LoadGenerator generator;
    private final PrintWriter out;

    TerminalRunner(LoadGenerator generator, PrintWriter out) {
        this.generator = generator;
        this.out = out;
    }

    void runScenario(Scenario scenario) throws InterruptedException {
        out.printf("%n%s: %s%n", scenario.title, scenario.description);
        out.printf("Requests served in time, and those that were not, per second; peak busy threads and queue size.%n");
        String headings = CELLS_FORMAT.formatted(scenario.route, "others", "missed", "busy", "queued");
        out.printf(ROW_FORMAT, "", "Stock executor", "Surgepool");
        out.printf(ROW_FORMAT, "s", headings, headings);
        for (int second = 1 - BASELINE_SECONDS; second <= 0; second++) {
            printRow(second, scenario, generator.awaitNextSample());
        }
        if (!generator.tryStartScenario(scenario)) {
            out.println("Skipped: another scenario was started from the page.");
            return;
        }
        ScenarioRun.Progress run;
        int second = 0;
        do {
            LoadGenerator.State state = generator.awaitNextSample();
            printRow(++second, scenario, state);
            run = state.runs().getLast();
        } while (run.phase() != ScenarioRun.Phase.FINISHED);
        printTotal("Stock executor, " + scenario.route, run.stock().affected());
        printTotal("Stock executor, others", run.stock().others());
        printTotal("Surgepool, " + scenario.route, run.surgepool().affected());
        printTotal("Surgepool, others", run.surgepool().others());
        out.println(run.summary());
    }

    private void printRow(int second, Scenario scenario, LoadGenerator.State state) {
        LoadGenerator.Sample sample = state.samples().getLast();
        out.printf(
                ROW_FORMAT,
                second,
                formatCells(sample.stock(), scenario.route),
                formatCells(sample.surgepool(), scenario.route));
    }

    private static String formatCells(LoadTarget.Sample sample, Route route) {
        int routeServed = Objects.requireNonNull(sample.routes().get(route)).served();
        int served = sample.routes().values().stream().mapToInt(Summary::served).sum();
        int missed = sample.routes().values().stream()
                .mapToInt(summary -> summary.rejected() + summary.timedOut() + summary.failed())
                .sum();
        return CELLS_FORMAT.formatted(routeServed, served - routeServed, missed, sample.busyThreads(), sample.queued());
    }

    private void printTotal(String label, Summary total) {
        out.printf(
                "%-24s %4d sent, %4d served in time, %4d got 503, %4d timed out, %4d failed; p99 of served %s%n",
                label + ":",
                total.sent(),
                total.served(),
                total.rejected(),
                total.timedOut(),
                total.failed(),
                total.p99Millis() == null ? "-" : total.p99Millis() + " ms");
    }
}
