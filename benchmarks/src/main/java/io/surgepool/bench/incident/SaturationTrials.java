package io.surgepool.bench.incident;

import static io.surgepool.bench.incident.LocalServer.DEFAULT_THREAD_COUNT;
import static io.surgepool.bench.incident.LocalServer.SURGE;
import static io.surgepool.bench.report.Target.atLeast;
import static io.surgepool.bench.report.Target.atMost;

import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.incident.Incident.Trial;
import io.surgepool.bench.server.Arrival;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.bench.server.OpenLoopClient;
import io.surgepool.bench.server.RequestLog;
import io.surgepool.bench.server.RequestResult;
import io.surgepool.tomcat.Partition;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardThreadExecutor;

/** Trials that first give every thread a request, and then inspect, probe or stop the server. */
final class SaturationTrials {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String HEALTH = "/health";

    private SaturationTrials() {}

    /** Clients of a hung route that never time out. */
    private static final class HungClients implements Closeable {
        private static final byte[] REQUEST = "GET /quote/1?sleep=%d HTTP/1.1\r\nHost: localhost\r\n\r\n"
                .formatted(IncidentWorkloads.HANG_MILLIS)
                .getBytes(StandardCharsets.US_ASCII);

        private final List<Socket> sockets = new ArrayList<>();

        /** Connects until every thread is busy and {@code waitingCount} requests wait. */
        void saturateServer(LocalServer server, int waitingCount) throws IOException, InterruptedException {
            while (sockets.size() < DEFAULT_THREAD_COUNT + waitingCount) {
                sockets.add(new Socket(InetAddress.ofLiteral(EmbeddedServer.HOST), server.getPort()));
                sockets.getLast().getOutputStream().write(REQUEST);
            }
            awaitWaitingRequests(server, waitingCount);
        }

        @Override
        public void close() throws IOException {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static void awaitWaitingRequests(LocalServer server, int expectedCount) throws InterruptedException {
        StandardThreadExecutor executor = (StandardThreadExecutor) server.tomcat.getExecutor();
        // The queue is also long while threads start. A partition reserves two of them.
        if (!SystemUtilities.waitUntil(
                TIMEOUT,
                () -> executor.getQueueSize() >= expectedCount
                        && executor.getActiveCount() >= executor.getMaxThreads() - 2)) {
            throw new IllegalStateException("Expected a full pool and %d waiting requests, but %d run and %d wait"
                    .formatted(expectedCount, executor.getActiveCount(), executor.getQueueSize()));
        }
    }

    static Trial createNeverShedTrial(String pool) throws LifecycleException {
        LocalServer server = new LocalServer(pool, DEFAULT_THREAD_COUNT, 0);
        if (pool.equals(SURGE)) {
            EmbeddedServer.setAttributes(server.tomcat.getExecutor(), Map.of("neverShed", HEALTH));
        }
        return createProbeTrial(server.start(), server.tomcat.getConnector());
    }

    static Trial createPartitionTrial(String pool) throws LifecycleException {
        LocalServer server = new LocalServer(pool, DEFAULT_THREAD_COUNT, 0);
        Connector admin = pool.equals(SURGE)
                ? server.tomcat.addExecutor(
                        new Partition(), Map.of("name", "admin", "pool", "web", "reservedThreads", 2))
                : server.tomcat.addConnector(server.tomcat.getExecutor());
        return createProbeTrial(server.start(), admin);
    }

    private static Trial createProbeTrial(LocalServer server, Connector probed) {
        return new Trial(server, (_, seconds) -> {
            List<Arrival> warmup = Arrival.createEvenlySpaced(HEALTH, 0, 0.1, 100);
            OpenLoopClient.sendRequests(probed.getLocalPort(), warmup, TIMEOUT);
            try (HungClients clients = new HungClients()) {
                clients.saturateServer(server, 50);
                int busyCount = ((StandardThreadExecutor) server.tomcat.getExecutor()).getActiveCount();
                RequestLog probes = OpenLoopClient.sendRequests(
                        probed.getLocalPort(),
                        Arrival.createEvenlySpaced(HEALTH, 0, 0.3 * seconds, 100),
                        LoadDriver.CLIENT_TIMEOUT);
                return List.of(
                        new Measurement("busy threads", busyCount),
                        new Measurement("probes served %", probes.computeServedPercent(), atLeast(100)),
                        new Measurement("probe p99 ms", probes.computeLatencyMillis(0.99), atMost(20)));
            }
        });
    }

    static Trial createSuspensionTrial(String pool) throws LifecycleException {
        LocalServer server = new LocalServer(pool, DEFAULT_THREAD_COUNT, 0).start();
        return new Trial(server, (_, _) -> {
            try (HungClients clients = new HungClients()) {
                clients.saturateServer(server, 50);
                double fewMegabytes = SystemUtilities.measureLiveHeapMegabytes();
                int fewThreadCount = SystemUtilities.getThreadCount();
                clients.saturateServer(server, 5000);
                double manyMegabytes = SystemUtilities.measureLiveHeapMegabytes();
                return List.of(
                        new Measurement("JVM threads, 50 waiting", fewThreadCount),
                        new Measurement(
                                "JVM threads, 5,000 waiting", SystemUtilities.getThreadCount(), atMost(fewThreadCount)),
                        new Measurement("JVM heap MB, 50 waiting", fewMegabytes),
                        new Measurement("JVM heap MB, 5,000 waiting", manyMegabytes),
                        new Measurement("kB per waiting request", (manyMegabytes - fewMegabytes) * 1000 / 4950));
            }
        });
    }

    static Trial createDrainTrial(String pool) throws LifecycleException {
        LocalServer server = new LocalServer(pool, 10, 0).start();
        return new Trial(server, (driver, _) -> {
            driver.addBurst("/quote/1?sleep=400", 0, 0.01, 100);
            FutureTask<RequestLog> requests = new FutureTask<>(() -> driver.sendRequests(Duration.ofSeconds(10), 0));
            Thread.ofPlatform().name("clients").start(requests);
            awaitWaitingRequests(server, 90);
            long startNanos = System.nanoTime();
            server.tomcat.stop();
            double stopSeconds = (System.nanoTime() - startNanos) / 1e9;
            return List.of(
                    new Measurement("served", requests.get().count(RequestResult::isServed), atLeast(100)),
                    new Measurement("stop s", stopSeconds));
        });
    }
}
