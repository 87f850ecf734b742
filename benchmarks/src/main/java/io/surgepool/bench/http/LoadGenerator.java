package io.surgepool.bench.http;

import io.surgepool.bench.ControlGroup;
import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.server.Arrival;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.bench.server.OpenLoopClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.catalina.connector.Connector;

/** The load generators. */
enum LoadGenerator {
    WRK,
    WRK_TLS,
    /** HTTP/2 in clear text. */
    H2LOAD,
    /** An open loop that sends {@code connections} requests per second, evenly spaced. */
    PACED;

    static final int STREAM_COUNT = 16;

    LoadResult generateLoad(Connector connector, String path, int connections, double seconds)
            throws IOException, InterruptedException {
        return switch (this) {
            case WRK, WRK_TLS -> runWrk(EmbeddedServer.getUrl(connector, path), connections, seconds);
            case H2LOAD -> runH2load(EmbeddedServer.getUrl(connector, path), connections, seconds);
            case PACED ->
                LoadResult.of(
                        OpenLoopClient.sendRequests(
                                connector.getLocalPort(),
                                Arrival.createEvenlySpaced(path, 0, seconds, connections),
                                Duration.ofSeconds(5)),
                        seconds);
        };
    }

    private static LoadResult runWrk(String url, int connections, double seconds)
            throws IOException, InterruptedException {
        // wrk counts in whole seconds, but reports as usual when it is interrupted.
        return LoadResult.ofWrk(SystemUtilities.runCommand(ControlGroup.runOutside(List.of(
                "timeout",
                "--foreground",
                "--preserve-status",
                "--signal=INT",
                String.valueOf(seconds),
                "wrk",
                "--latency",
                "--timeout=10s",
                "--duration=" + (long) Math.ceil(seconds),
                "--threads=" + getThreadCount(connections),
                "--connections=" + connections,
                url))));
    }

    private static LoadResult runH2load(String url, int connections, double seconds)
            throws IOException, InterruptedException {
        Path log = Files.createTempFile("h2load", ".log");
        try {
            String output = SystemUtilities.runCommand(ControlGroup.runOutside(List.of(
                    "h2load",
                    "--duration=" + Math.round(seconds * 1000) + "ms",
                    "--threads=" + getThreadCount(connections),
                    "--clients=" + connections,
                    "--max-concurrent-streams=" + STREAM_COUNT,
                    "--log-file=" + log,
                    url)));
            return LoadResult.ofH2load(output, Files.readAllLines(log));
        } finally {
            Files.delete(log);
        }
    }

    private static int getThreadCount(int connections) {
        return Math.max(1, Math.min(connections, Runtime.getRuntime().availableProcessors() / 4));
    }
}
