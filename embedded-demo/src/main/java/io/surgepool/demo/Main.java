package io.surgepool.demo;

import io.surgepool.config.Setting;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.catalina.LifecycleException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The demo's command line. */
@Command(
        name = "demo",
        sortOptions = false,
        description =
                "Starts Tomcat on loopback, with the stock executor and Surgepool serving the same application under"
                        + " the same load.")
public final class Main implements Callable<Integer> {
    private static final int DEFAULT_PORT = 8080;
    private static final int MAX_PORT = 65_535;

    /** Logs a stack trace for each connection that a full stock queue closes. The demo counts them instead. */
    private static final Logger ENDPOINT_LOG = Logger.getLogger("org.apache.tomcat.util.net.NioEndpoint");

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The page's port, or 0 for any free one. Default: " + DEFAULT_PORT + ", or 0 with --run.")
    private @Nullable Integer port;

    @Option(
            names = "--run",
            arity = "0..*",
            split = ",",
            paramLabel = "SCENARIO",
            description = "Run scenarios in the terminal, then exit: ${COMPLETION-CANDIDATES}. Default: all.")
    private @Nullable List<Scenario> scenarios;

    @Option(
            names = "--max-queue-size",
            paramLabel = "N",
            description = "Bound the queues of both sides. Default: unbounded, as in Tomcat.")
    private int maxQueueSize = Setting.UNBOUNDED;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help, then exit.")
    boolean help;

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    public static void main(String[] args) {
        System.setProperty("java.util.logging.SimpleFormatter.format", "%4$s: %5$s%6$s%n");
        Logger.getLogger("").setLevel(Level.WARNING);
        ENDPOINT_LOG.setLevel(Level.SEVERE);
        System.exit(createCommandLine().execute(args));
    }

    static CommandLine createCommandLine() {
        return new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Override
    public Integer call() throws IOException, LifecycleException, InterruptedException {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        int pagePort = Objects.requireNonNullElse(port, scenarios == null ? DEFAULT_PORT : 0);
        if (pagePort < 0 || pagePort > MAX_PORT) {
            throw new ParameterException(command, "--port must be from 0 to " + MAX_PORT + ", not " + pagePort);
        }
        if (maxQueueSize < 1) {
            throw new ParameterException(command, "--max-queue-size must be 1 or more, not " + maxQueueSize);
        }
        try (Demo demo = new Demo(pagePort, maxQueueSize)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> closeDemo(demo)));
            demo.start();
            if (scenarios == null) {
                servePage(demo, command.getOut());
            } else {
                runScenarios(demo, scenarios.isEmpty() ? List.of(Scenario.values()) : scenarios, command.getOut());
            }
            return ExitCode.OK;
        } catch (LifecycleException failure) {
            Throwable bindFailure = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                    .filter(BindException.class::isInstance)
                    .findFirst()
                    .orElseThrow(() -> failure);
            command.getErr()
                    .printf(
                            "Cannot listen on port %d: %s. Choose another with --port, or any free one with --port 0.%n",
                            pagePort, bindFailure.getMessage());
            return ExitCode.SOFTWARE;
        }
    }

    private static void servePage(Demo demo, PrintWriter out) throws InterruptedException {
        out.printf("%nOpen %s%n%n", demo.getPageAddress());
        out.printf("  Status page     %s%n", demo.getPageAddress().resolve("status"));
        out.printf("  Surgepool       %s%n", demo.getLoadGenerator().surgepool.getAddress(Route.ORDERS));
        out.printf("  Stock executor  %s%n", demo.getLoadGenerator().stock.getAddress(Route.ORDERS));
        out.printf("%nPress Ctrl+C to stop.%n");
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void runScenarios(Demo demo, List<Scenario> scenarios, PrintWriter out) throws InterruptedException {
        out.printf("%s%n", demo.describeSetup());
        TerminalRunner runner = new TerminalRunner(demo.getLoadGenerator(), out);
        for (Scenario scenario : scenarios) {
            runner.runScenario(scenario);
        }
    }

    private static void closeDemo(Demo demo) {
        try {
            demo.close();
        } catch (LifecycleException e) {
            throw new IllegalStateException(e);
        }
    }
}
