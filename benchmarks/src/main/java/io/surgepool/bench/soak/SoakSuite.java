package io.surgepool.bench.soak;

import io.surgepool.bench.Options;
import io.surgepool.bench.Shape;
import io.surgepool.bench.Suite;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import java.io.IOException;
import java.util.List;

/** Long runs under a heap cap. Anything lost, repeated, stranded or leaked is a fault. */
public final class SoakSuite implements Suite {
    private static final Shape TASKS = new Shape.Plain("tasks", "soak", "numbered tasks on 200 threads");
    private static final Shape TRAFFIC = new Shape.Plain("traffic", "soak", "HTTP/1.1, HTTP/2, async and WebSocket");
    private static final Shape THREADS = new Shape.Plain("threads", "scale", "a tenth of the tasks on 2,000 threads");
    private static final Shape BACKLOG = new Shape.Plain("backlog", "scale", "a million tasks queued, then run");
    private static final Shape OPERATIONS = new Shape.Plain("operations", "scale", "how each operation's time grows");

    @Override
    public String getName() {
        return "soak";
    }

    @Override
    public List<Shape> getShapes() {
        return List.of(TASKS, TRAFFIC, THREADS, BACKLOG, OPERATIONS);
    }

    @Override
    public List<String> getPools() {
        return List.of("surge");
    }

    @Override
    public List<String> getJvmArguments() {
        return List.of("-Xms256m", "-Xmx256m");
    }

    @Override
    public void run(Options options, Report report) throws IOException {
        Table table = report.addTable(
                "Runs",
                "A run has a row only if every task ran exactly once, every response was right, and the pool went back"
                        + " to its minimum. The heap is the median after full collections in a quarter of the run.",
                List.of("shape", "checked", "seconds", "MB, 2nd quarter", "MB, last quarter", "threads", "verdict"));
        for (Shape shape : options.selectShapes(getShapes())) {
            String name = shape.name();
            report.printProgress(name + ": " + shape.description());
            report.runStep(name, () -> {
                if (shape.equals(TASKS)) {
                    new TaskSoak(200, options.getTaskCount()).runStream(name, report, table);
                } else if (shape.equals(TRAFFIC)) {
                    new TrafficSoak().run(name, report, table, options.getMinutes());
                } else if (shape.equals(THREADS)) {
                    new TaskSoak(2000, options.getTaskCount() / 10).runStream(name, report, table);
                } else if (shape.equals(BACKLOG)) {
                    new TaskSoak(200, 1_000_000).runBacklog();
                    report.addText("A million tasks were queued at once, and each then ran exactly once.");
                } else {
                    OperationScaling.run(report);
                }
            });
        }
    }
}
