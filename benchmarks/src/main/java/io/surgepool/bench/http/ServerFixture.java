package io.surgepool.bench.http;

import io.surgepool.SurgeExecutor;
import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.server.Arrival;
import io.surgepool.bench.server.BootApplication;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.bench.server.OpenLoopClient;
import io.surgepool.tomcat.Partition;
import io.surgepool.tomcat.SharedExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.catalina.core.StandardVirtualThreadExecutor;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;

/** One pool's server, set up for one shape. */
final class ServerFixture {
    static final String SURGE = "surge";
    static final String STOCK = "stock";
    /** The same as stock, to show the noise. */
    static final String CONTROL = "control";

    private final AutoCloseable server;
    private final Connector connector;
    private final boolean expectsRejections;
    private final long idleConnectionCount;
    private @Nullable MetricsScraper scraper;

    /** The result of one trial. */
    record Trial(LoadResult load, CpuUsage usage) {
        double getRequestsPerSecond() {
            return load.perSecond();
        }

        double getP50Millis() {
            return load.p50();
        }

        double getP99Millis() {
            return load.p99();
        }

        double getCpuMicrosPerRequest() {
            return usage.cpuNanos() / 1e3 / load.requests();
        }

        double getSwitchesPerRequest() {
            return (double) usage.switches() / load.requests();
        }
    }

    ServerFixture(HttpShape shape, String pool) throws Exception {
        boolean isSurgepool = pool.equals(SURGE);
        expectsRejections = isSurgepool && shape.name().equals("rejections");
        if (shape.isSpring()) {
            ConfigurableApplicationContext context = BootApplication.start(0, isSurgepool);
            server = context;
            connector = BootApplication.getConnector(context);
        } else {
            EmbeddedServer embedded = startEmbeddedServer(shape, isSurgepool);
            server = embedded;
            connector = embedded.getConnector();
            if (isSurgepool && shape.name().equals("scrape")) {
                scraper = new MetricsScraper(embedded.getSurgeExecutor());
            }
            if (expectsRejections) {
                saturatePool(embedded);
            }
        }
        // An acceptor counts the connection that it is waiting for.
        idleConnectionCount = Math.max(1, getConnectionCount());
    }

    private static EmbeddedServer startEmbeddedServer(HttpShape shape, boolean isSurgepool) throws Exception {
        int maxConnections = shape.connections() * 2;
        EmbeddedServer server;
        if (shape.isVirtual()) {
            server = isSurgepool
                    ? new EmbeddedServer(
                            new SharedExecutor(), Map.of("virtualThreads", true, "maxThreads", maxConnections))
                    : new EmbeddedServer(new StandardVirtualThreadExecutor(), Map.of());
        } else if (shape.isFeature()) {
            server = createFeatureServer(shape.name(), isSurgepool);
        } else {
            server = new EmbeddedServer(isSurgepool ? new SharedExecutor() : new StandardThreadExecutor(), Map.of());
        }
        if (shape.hasManyConnections()) {
            EmbeddedServer.setAttributes(server.getConnector(), Map.of("maxConnections", maxConnections));
        }
        if (shape.client() == LoadGenerator.H2LOAD) {
            server.enableHttp2();
        } else if (shape.client() == LoadGenerator.WRK_TLS) {
            server.enableTls();
        }
        server.start();
        return server;
    }

    /** The limits are never reached, and the partition gets no request. */
    private static EmbeddedServer createFeatureServer(String feature, boolean enabled) {
        EmbeddedServer server = new EmbeddedServer(
                new SharedExecutor(),
                enabled && feature.equals("limits")
                        ? Map.of("maxQueueWait", "5s", "maxQueueSize", 10_000, "neverShed", "/health")
                        : Map.of());
        if (enabled && feature.equals("partition")) {
            server.addExecutor(new Partition(), Map.of("name", "admin", "pool", "web", "reservedThreads", 2));
        }
        if (!enabled && feature.equals("listener")) {
            server.removeListener();
        }
        return server;
    }

    /** Gives every thread a request that hangs, and allows no queue. */
    private static void saturatePool(EmbeddedServer server) throws IOException {
        // Isolation would keep some permits for other routes.
        EmbeddedServer.setAttributes(server.getExecutor(), Map.of("routeIsolation", false));
        SurgeExecutor pool = server.getSurgeExecutor();
        int maxThreads = pool.getMaximumPoolSize();
        List<Arrival> arrivals = Arrival.createEvenlySpaced("/hang", 0, 1, maxThreads);
        // A request is dropped if its client times out before it starts, so one batch may not be enough.
        for (int batch = 0; pool.statistics().requests().running() < maxThreads; batch++) {
            if (batch == 10) {
                throw new IllegalStateException("The pool did not fill: " + pool.statistics());
            }
            OpenLoopClient.sendRequests(server.getConnector().getLocalPort(), arrivals, Duration.ofSeconds(1));
        }
        EmbeddedServer.setAttributes(server.getExecutor(), Map.of("maxQueueSize", 0));
    }

    Trial runTrial(LoadGenerator client, String path, int connections, double seconds) throws Exception {
        Map<String, CpuUsage> before = CpuUsage.ofThreads();
        Future<?> scrapes = scraper == null ? null : scraper.startScraping();
        LoadResult load = client.generateLoad(connector, path, connections, seconds);
        if (scrapes != null) {
            MetricsScraper.stopScraping(scrapes);
        }
        // The next trial must not pay for this one's last requests.
        SystemUtilities.waitUntil(Duration.ofSeconds(3), () -> getConnectionCount() <= idleConnectionCount);
        return new Trial(load, CpuUsage.since(before));
    }

    boolean isExpected(LoadResult load) {
        return load.requests() > 0 && load.errors() == (expectsRejections ? load.requests() : 0);
    }

    private long getConnectionCount() {
        return ((AbstractProtocol<?>) connector.getProtocolHandler()).getConnectionCount();
    }

    /** Returns the most threads that the pool has had. Tomcat's virtual-thread executor does not say. */
    String getPeakThreadCount() {
        return switch (connector.getProtocolHandler().getExecutor()) {
            case StandardThreadExecutor pool -> String.valueOf(pool.getLargestPoolSize());
            case ThreadPoolExecutor pool -> String.valueOf(pool.getLargestPoolSize());
            default -> "-";
        };
    }

    void close() throws Exception {
        if (scraper != null) {
            scraper.close();
        }
        server.close();
    }
}
