package io.surgepool.bench;

import io.surgepool.bench.dispatch.DispatchSuite;
import io.surgepool.bench.dispatch.EntrySuite;
import io.surgepool.bench.http.HttpSuite;
import io.surgepool.bench.incident.IncidentSuite;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.soak.SoakSuite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. Each suite gets a JVM of its own, so that none inherits another's heap or compiled code. */
@Command(
        name = "benchmarks/run",
        sortOptions = false,
        usageHelpWidth = 110,
        description = "Measures Surgepool beside other pools, and writes Markdown tables and SVG charts.",
        footer = "%nExit status: 1 on a fault (a lost task, a wrong response, a leak), 2 on bad usage."
                + " A missed target is marked in the tables and is not a fault.")
public final class Main implements Callable<Integer> {
    private static final List<Suite> SUITES =
            List.of(new DispatchSuite(), new EntrySuite(), new HttpSuite(), new IncidentSuite(), new SoakSuite());

    @Parameters(paramLabel = "SUITE", description = "dispatch, entry, http, incidents or soak. Default: all.")
    private List<String> suiteNames = new ArrayList<>();

    @Mixin
    private Options options = new Options();

    @Option(names = "--jvm-arg", paramLabel = "ARG", description = "An argument for the measured JVMs. Repeatable.")
    private List<String> jvmArgs = new ArrayList<>();

    @Option(
            names = "--cgroup",
            paramLabel = "DIRECTORY",
            description = "Run the suite in this control group, for its CPU quota. wrk and h2load run in its parent.")
    private @Nullable Path controlGroup;

    @Option(names = "--list", description = "List the chosen shapes and pools, and run nothing.")
    private boolean list;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final List<String> args;

    private Main(List<String> args) {
        this.args = args;
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main(List.of(args))).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        String suiteName = System.getProperty("bench.suite");
        if (suiteName != null) {
            return runInThisJvm(findSuite(suiteName), Path.of(System.getProperty("bench.out")));
        }
        List<Suite> suites;
        try {
            suites = options.selectSuites(
                    suiteNames.isEmpty()
                            ? SUITES
                            : suiteNames.stream().map(Main::findSuite).toList());
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            return CommandLine.ExitCode.USAGE;
        }
        int status = 0;
        for (Suite suite : suites) {
            if (list) {
                printShapes(suite);
            } else if (forkSuite(suite) != 0) {
                status = 1;
            }
        }
        return status;
    }

    private static Suite findSuite(String name) {
        return SUITES.stream()
                .filter(suite -> suite.getName().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No suite is named " + name + ": use one of "
                        + SUITES.stream().map(Suite::getName).toList()));
    }

    private void printShapes(Suite suite) {
        System.out.println(suite.getName() + ", pools: " + String.join(" ", options.selectPools(suite.getPools())));
        for (Shape shape : options.selectShapes(suite.getShapes())) {
            System.out.printf("  %-18s %-10s %s%n", shape.name(), shape.group(), shape.description());
        }
    }

    private int forkSuite(Suite suite) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(SystemUtilities.getJdkToolPath("java"));
        command.addAll(suite.getJvmArguments());
        command.addAll(jvmArgs);
        command.addAll(List.of(
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.awt.headless=true",
                "-Dbench.suite=" + suite.getName(),
                "-Dbench.out=" + options.outputDirectory,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(args);
        Process child = new ProcessBuilder(
                        controlGroup == null ? command : ControlGroup.runJvmInside(controlGroup, command))
                .inheritIO()
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            child.descendants().forEach(ProcessHandle::destroy);
            child.destroy();
        }));
        return child.waitFor();
    }

    private int runInThisJvm(Suite suite, Path outputDirectory) throws IOException {
        Report report = new Report(outputDirectory, suite.getName());
        report.addText("Command: `benchmarks/run " + String.join(" ", args) + "`");
        report.addText(SystemUtilities.describeEnvironment() + " Suite JVM: `"
                + String.join(" ", suite.getJvmArguments()) + "`.");
        report.runStep(suite.getName(), () -> suite.run(options, report));
        return report.finishReport() ? 0 : 1;
    }
}
