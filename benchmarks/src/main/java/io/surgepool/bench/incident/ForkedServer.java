package io.surgepool.bench.incident;

import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.server.Arrival;
import io.surgepool.bench.server.BootApplication;
import io.surgepool.bench.server.OpenLoopClient;
import io.surgepool.bench.server.RequestResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.startup.ExpandWar;
import org.jspecify.annotations.Nullable;

/** A server in a process of its own, which is warmed up at low concurrency before it is returned. */
final class ForkedServer implements IncidentServer {
    private static final String WARMUP_URI = "/catalog/warmup/1";
    private static final Duration START_TIMEOUT = Duration.ofSeconds(90);

    private final int port = SystemUtilities.findFreePort();
    private final Path directory = Files.createTempDirectory("surgepool-incident");
    private @Nullable PostgresServer database;
    private @Nullable Process process;

    private interface ProcessFactory {
        ProcessBuilder createProcess(ForkedServer server) throws Exception;
    }

    private ForkedServer() throws IOException {}

    /** Starts a {@link LocalServer} that is pinned to one core, which leaves the others to the client. */
    static ForkedServer startOnOneCore(String pool, int bulkheadSize) throws Exception {
        String allowedCores = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list"))
                .findFirst()
                .orElseThrow();
        return start(server -> {
            ProcessBuilder builder = server.createJvm(LocalServer.class, pool, String.valueOf(bulkheadSize));
            builder.command().addAll(0, List.of("taskset", "-c", allowedCores.replaceAll(".*\\D", "")));
            return builder;
        });
    }

    static ForkedServer startBoot(String pool, boolean withDatabase) throws Exception {
        return start(server -> {
            ProcessBuilder builder =
                    server.createJvm(BootApplication.class, String.valueOf(pool.equals(LocalServer.SURGE)));
            if (withDatabase) {
                PostgresServer database = PostgresServer.start();
                server.database = database;
                builder.environment().put(BootApplication.JDBC_URL_VARIABLE, database.getJdbcUrl());
            }
            return builder;
        });
    }

    static ForkedServer startStandalone(String pool) throws Exception {
        return start(server -> StandaloneTomcat.prepareProcess(server.directory, server.port, pool));
    }

    private ProcessBuilder createJvm(Class<?> mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                SystemUtilities.getJdkToolPath("java"),
                "-Xmx1g",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                mainClass.getName(),
                String.valueOf(port)));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    private static ForkedServer start(ProcessFactory factory) throws Exception {
        ForkedServer server = new ForkedServer();
        try {
            server.startProcess(factory.createProcess(server));
            return server;
        } catch (Exception e) {
            server.close();
            throw e;
        }
    }

    private void startProcess(ProcessBuilder builder) throws IOException, InterruptedException {
        Path log = directory.resolve("output.log");
        Process started =
                builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        process = started;
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        List<Arrival> probe = List.of(new Arrival(0, WARMUP_URI));
        while (OpenLoopClient.sendRequests(port, probe, START_TIMEOUT).count(RequestResult::isServed) == 0) {
            if (!started.isAlive() || Instant.now().isAfter(deadline)) {
                throw new IOException(
                        builder.command() + " did not serve " + WARMUP_URI + ": " + Files.readString(log));
            }
            Thread.sleep(100);
        }
        OpenLoopClient.sendRequests(port, Arrival.createEvenlySpaced(WARMUP_URI, 0, 2, 500), START_TIMEOUT);
    }

    @Override
    public int getPort() {
        return port;
    }

    @Override
    public void close() throws IOException {
        if (process != null) {
            // An orderly stop would wait for hung requests.
            process.destroyForcibly().onExit().join();
        }
        ExpandWar.delete(directory.toFile());
        if (database != null) {
            database.close();
        }
    }
}
