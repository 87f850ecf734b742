package io.surgepool.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.FileHandler;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.knowm.xchart.VectorGraphicsEncoder;
import org.knowm.xchart.VectorGraphicsEncoder.VectorGraphicsFormat;
import org.knowm.xchart.internal.chartpart.Chart;

/** One suite's Markdown file, charts and log. The file is saved at each step, so a stopped run keeps its results. */
public final class Report {
    private static final int LOG_BYTES = 2_000_000;

    private final Path outputDirectory;
    private final String suite;
    private final List<Object> blocks = new ArrayList<>();
    private final long startNanos = System.nanoTime();
    private boolean hasFault;

    /** A part of a run that can fail on its own. */
    public interface Step {
        void run() throws Exception;
    }

    public Report(Path outputDirectory, String suite) throws IOException {
        this.outputDirectory = Files.createDirectories(outputDirectory);
        this.suite = suite;
        addText("# " + suite);
        LogManager.getLogManager().reset();
        FileHandler log =
                new FileHandler(outputDirectory.resolve(suite + ".log").toString(), LOG_BYTES, 1);
        log.setFormatter(new SimpleFormatter());
        Logger.getLogger("").addHandler(log);
    }

    public void addText(String markdown) {
        blocks.add(markdown);
    }

    /** Adds a table, which shows once it has rows. */
    public Table addTable(String title, String caption, List<String> columns) {
        Table table = new Table("## " + title + "\n\n" + caption, columns);
        blocks.add(table);
        return table;
    }

    public void addChart(String name, Chart<?, ?> chart) throws IOException {
        String file = suite + "-" + name + ".svg";
        VectorGraphicsEncoder.saveVectorGraphic(
                chart, outputDirectory.resolve(file).toString(), VectorGraphicsFormat.SVG);
        addText("![" + chart.getTitle() + "](" + file + ")");
    }

    public void printProgress(String line) {
        System.out.printf("[%s %4.0f s] %s%n", suite, getElapsedSeconds(), line);
    }

    /** Runs a step. Its failure is recorded as a fault, and the run goes on. */
    public void runStep(String name, Step step) throws IOException {
        try {
            step.run();
        } catch (Exception e) {
            e.printStackTrace(System.out);
            recordFault(name + ": " + e);
        }
        saveReport();
    }

    /** Records something that is wrong, as opposed to slow. */
    public void recordFault(String description) {
        hasFault = true;
        printProgress("FAULT " + description);
        addText("**Fault** in " + description);
    }

    /** Prints the report, and returns whether it is free of faults. */
    public boolean finishReport() throws IOException {
        addText("The suite took %.0f s.".formatted(getElapsedSeconds()));
        Path file = saveReport();
        System.out.println("\n" + Files.readString(file) + "Written to " + file + "\n");
        return !hasFault;
    }

    private Path saveReport() throws IOException {
        StringBuilder markdown = new StringBuilder();
        blocks.stream()
                .map(block -> block.toString().strip())
                .filter(block -> !block.isEmpty())
                .forEach(block -> markdown.append(block).append("\n\n"));
        return Files.writeString(outputDirectory.resolve(suite + ".md"), markdown);
    }

    private double getElapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
