package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.overload.TestClients.repeat;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.withListener;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.monitor.RouteStatistics;
import io.surgepool.tomcat.SharedExecutor;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.catalina.Context;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Incidents on real sockets, with the default policies. */
class IncidentTest {
    @RegisterExtension
    final TestClients clients = new TestClients();

    private TestServer server;
    private TestApplication application;
    private SurgeExecutor pool;
    private int port;

    private void start(String settings, String connector) throws IOException, LifecycleException {
        server = TestServer.start(withListener(
                ServerXml.pool("name='web' neverShed='/shop/health' drainTimeout='0' " + settings),
                connector("executor='web' acceptCount='5000' " + connector, ServerXml.HTTP2)));
        ((StandardContext) server.deploy(ApplicationTestBase.createWar("shop.war"))).setUnloadDelay(20);
        application = ApplicationTestBase.getApplication(server, "/shop");
        pool = server.executor("web", SharedExecutor.class).surgeExecutor().orElseThrow();
        port = server.port(0);
    }

    @AfterEach
    void close() throws LifecycleException {
        application.releaseAll();
        server.close();
    }

    private RequestStatistics getRequests() {
        return pool.statistics().requests();
    }

    private List<RawHttpConnection> sendBlocking(String target, int count) {
        List<RawHttpConnection> connections = clients.sendGets(count, port, target);
        waitUntil(() -> getRequests().waiting() > 0
                && getRequests().waiting() + getRequests().running() >= count);
        return connections;
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxThreads='50'", "maxThreads='50' virtualThreads='true'"})
    void hungRouteDoesNotStopAnotherAndLosesNothing(String settings) throws Exception {
        start(settings, "");
        var healthy = new BackgroundLoad(port, "/shop/work?20");
        healthy.awaitResponses(100);

        List<RawHttpConnection> hung = sendBlocking("/shop/block", 300);

        healthy.awaitResponses(200);
        assertThat(getRequests().routes().getFirst().limitSource()).isEqualTo(RouteStatistics.LimitSource.ISOLATION);
        assertThat(healthy.stop()).containsOnlyKeys(200);
        application.releaseAll();
        assertThat(readStatuses(hung)).containsOnly(200);
    }

    @Test
    void hungApplicationStaysIsolatedAcrossRedeploy() throws Exception {
        start("maxThreads='50'", "");
        var first = new TestApplication();
        var second = new TestApplication();
        try {
            ((StandardContext) server.deployServlet("/other", first)).setUnloadDelay(20);
            var healthy = new BackgroundLoad(port, "/shop/work?20");
            healthy.awaitResponses(100);
            sendBlocking("/other/block", 100);

            server.undeploy("/other");
            server.deployServlet("/other", second);
            clients.sendGets(100, port, "/other/block");

            healthy.awaitResponses(200);
            assertThat(healthy.stop()).containsOnlyKeys(200);
        } finally {
            first.releaseAll();
            second.releaseAll();
        }
    }

    @Test
    void reloadingApplicationDoesNotStopProbes() throws Exception {
        start("maxThreads='8'", "");
        Context other = server.deployServlet("/other", new TestApplication());
        var reloadMayFinish = new CompletableFuture<Void>();
        other.addLifecycleListener(event -> {
            if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)) {
                reloadMayFinish.join();
            }
        });
        Thread reload = Thread.ofPlatform().start(other::reload);
        try {
            waitUntil(other::getPaused);
            List<RawHttpConnection> paused = sendBlocking("/other/hello", 100);

            assertThat(readStatuses(clients.sendGets(24, port, "/shop/health"))).containsOnly(200);

            reloadMayFinish.complete(null);
            // Tomcat answers 404 to a request that it mapped just before the reload ended.
            assertThat(readStatuses(paused)).contains(200).isSubsetOf(200, 404);
        } finally {
            reloadMayFinish.complete(null);
            reload.join();
        }
    }

    @Test
    void uncappedVirtualThreadsRejectNothingWhileCarriersAreBusy() throws Exception {
        start("virtualThreads='true' maxThreads='2147483647' maxQueueWait='100ms' adaptiveLimit='false'", "");

        assertThat(readStatuses(clients.sendGets(16, port, "/shop/compute?40"))).containsOnly(200);
    }

    @Test
    void waitingRequestsDoNotExhaustMaxConnections() throws Exception {
        start("maxThreads='4'", "maxConnections='100'");
        List<RawHttpConnection> hung = clients.sendGets(150, port, "/shop/block");

        assertThat(clients.connect(port).get("/shop/health").readStatus()).isEqualTo(200);

        assertThat(getRequests().rejected().get(RejectionReason.CONNECTION_LIMIT))
                .isBetween(50L, 70L);
        application.releaseAll();
        for (RawHttpConnection connection : hung) {
            assertThat(connection.readStatus()).isIn(200, 503);
            connection.close();
        }
    }

    @Test
    void suspendedRequestsNeedNoThreads() throws Exception {
        start("maxThreads='4' routeIsolation='false'", "");
        List<RawHttpConnection> connections = new ArrayList<>(clients.sendGets(4 + 50, port, "/shop/block"));
        waitUntil(() -> getRequests().waiting() == 50);
        int threadCount = ManagementFactory.getThreadMXBean().getThreadCount();

        connections.addAll(clients.sendGets(1950, port, "/shop/block"));
        waitUntil(() -> getRequests().waiting() == 2000);

        // The JVM may add a compiler, carrier or utility thread.
        assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThan(threadCount + 10);
        application.releaseAll();
        assertThat(readStatuses(connections)).containsOnly(200);
    }

    /** Seeded clients race disconnects and resets against resumes, timeouts and resizing. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachRequestHasOneOutcomeAndNoPermitLeaks(boolean http2) throws Exception {
        start("maxThreads='2' maxQueueWait='5ms' maxQueueSize='4' dropAbandonedRequests='all'", "");
        Set<String> executed = ConcurrentHashMap.newKeySet();
        Queue<String> violations = new ConcurrentLinkedQueue<>();
        server.deployServlet("/race", new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
                if (!executed.add(request.getQueryString())) {
                    violations.add("ran twice: " + request.getQueryString());
                }
                LockSupport.parkNanos(500_000);
                response.getWriter().print(request.getQueryString());
            }
        });
        Set<String> rejected = ConcurrentHashMap.newKeySet();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> results = new ArrayList<>();
            for (int seed = 0; seed < 8; seed++) {
                var random = new Random(seed);
                String prefix = seed + "-";
                results.add(threads.submit(() -> {
                    for (int index = 0; index < 150; index++) {
                        sendRacingRequest(prefix + index, http2, random, rejected);
                    }
                    return null;
                }));
            }
            var random = new Random(99);
            waitUntil(() -> {
                pool.set(Setting.MAX_THREADS, 1 + random.nextInt(3));
                return results.stream().allMatch(Future::isDone);
            });
            for (Future<?> result : results) {
                result.get();
            }
        }

        waitUntil(() -> getRequests().running() + getRequests().waiting() == 0
                && ApplicationTestBase.countOpenConnections(server, 0) == 0);
        assertThat(violations).isEmpty();
        assertThat(executed).isNotEmpty().noneMatch(rejected::contains);
        assertThat(getRequests().completed()).isEqualTo(executed.size());
        assertThat(getRequests().rejected().values()).anyMatch(count -> count > 0);
        assertThat(server.log().findLines("SEVERE")).isEmpty();
    }

    private void sendRacingRequest(String id, boolean http2, Random random, Set<String> rejected) throws IOException {
        try (var connection = new RawHttpConnection(port)) {
            boolean disconnects = random.nextBoolean();
            if (http2) {
                var streams = new RawHttp2Connection(connection);
                streams.sendRequest(1, "GET", "/race/?" + id);
                if (!disconnects) {
                    streams.skipToFrame(RawHttp2Connection.HEADERS);
                    return;
                }
                LockSupport.parkNanos(random.nextInt(4_000_000));
                streams.sendReset(1);
            } else if (disconnects) {
                connection.get("/race/?" + id).socket.setSoLinger(random.nextBoolean(), 0);
                LockSupport.parkNanos(random.nextInt(4_000_000));
            } else {
                RawHttpConnection.Response response =
                        connection.get("/race/?" + id).readResponse();
                if (response.status() == 503) {
                    rejected.add(id);
                } else {
                    assertThat(response.body()).isEqualTo(id);
                }
            }
        }
    }

    @Test
    void rejectedUploadsThatAreStillOpenCauseNoFurtherRejections() throws Exception {
        start("maxThreads='4' routeIsolation='false'", "maxConnections='100'");
        repeat(100, () -> clients.connect(port).sendRequest("POST /shop/block", "Content-Length: 1000000"));

        assertThat(clients.connect(port).get("/shop/health").readStatus()).isEqualTo(200);

        assertThat(getRequests().rejected().get(RejectionReason.CONNECTION_LIMIT))
                .isBetween(1L, 10L);
    }
}
