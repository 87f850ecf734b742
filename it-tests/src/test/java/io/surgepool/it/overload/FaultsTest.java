package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.countThreads;
import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.Waits;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.tomcat.internal.request.AdmissionAdapter;
import io.surgepool.tomcat.internal.request.AdmissionValve;
import io.surgepool.tomcat.internal.runtime.ExecutorRuntime;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.catalina.LifecycleException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Under real HTTP load, faults lose no response and leak no permit, and the pool returns to its minimum. */
class FaultsTest {
    private static final int MIN_THREADS = 1;

    @RegisterExtension
    final TestClients clients = new TestClients();

    private final AtomicBoolean threadsFail = new AtomicBoolean();
    private final BlockingQueue<Throwable> uncaught = new LinkedBlockingQueue<>();
    private final TestApplication other = new TestApplication();
    private volatile CompletableFuture<Void> scheduled = CompletableFuture.completedFuture(null);
    private TestServer server;
    private ExecutorRuntime runtime;
    private SurgeExecutor pool;
    private TestApplication application;
    private int port;

    /** Assembled as the listener does it, but by hand, because server.xml cannot name a thread factory. */
    @BeforeEach
    void start() throws IOException, LifecycleException {
        runtime = ExecutorRuntime.startPool(
                SurgeExecutor.builder()
                        .name("faulty")
                        .minSpareThreads(MIN_THREADS)
                        .maxThreads(4)
                        .set(Setting.ROUTE_ISOLATION, false)
                        .set(Setting.ADAPTIVE_LIMIT, false)
                        .maxIdleTime(Duration.ofMillis(20))
                        .set(Setting.THREAD_RENEWAL_DELAY, Duration.ZERO)
                        .threadFactory(this::newThread),
                true,
                List::of);
        pool = runtime.getExecutor();
        server = TestServer.load(ServerXml.of(connector("acceptCount='500'", ServerXml.HTTP2)));
        server.connector(0).getProtocolHandler().setExecutor(runtime::execute);
        AdmissionAdapter.install(server.connector(0), runtime::getAdmission);
        server.host().getParent().getPipeline().addValve(new AdmissionValve());
        server.start();
        server.deploy(ApplicationTestBase.createWar("shop.war"));
        application = ApplicationTestBase.getApplication(server, "/shop");
        port = server.port(0);
    }

    private Thread newThread(Runnable worker) {
        Thread thread = new Thread(() -> runWhenScheduled(worker), "faulty-worker") {
            @Override
            public synchronized void start() {
                if (threadsFail.get()) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                super.start();
            }
        };
        thread.setUncaughtExceptionHandler((dying, failure) -> uncaught.add(failure));
        return thread;
    }

    private void runWhenScheduled(Runnable worker) {
        scheduled.join();
        worker.run();
    }

    @AfterEach
    void assertServerRecovers() throws LifecycleException {
        try {
            threadsFail.set(false);
            scheduled.complete(null);
            application.releaseAll();
            pool.update(settings -> settings.with(Setting.MAX_QUEUE_WAIT, Setting.OFF)
                    .with(Setting.MAX_QUEUE_SIZE, Setting.UNBOUNDED)
                    .with(Setting.MIN_SPARE_THREADS, MIN_THREADS));
            assertThat(clients.connect(port).get("/shop/hello").readResponse().body())
                    .isEqualTo("faulty-worker");
            clients.closeAll();
            waitUntil(() -> ApplicationTestBase.countOpenConnections(server, 0) == 0 && pool.getSubmittedCount() == 0);
            waitUntil(() -> pool.getPoolSize() == MIN_THREADS && countThreads("faulty-worker") == MIN_THREADS);
        } finally {
            server.close();
            runtime.close(false);
        }
    }

    private void assertNoPermitIsLeaked() {
        Waits.waitUntilAsserted(() -> {
            RequestStatistics requests = pool.statistics().requests();
            assertThat(requests.running() + requests.waiting()).isZero();
            assertThat(requests.completed()).isEqualTo(application.requestCount.get() + other.requestCount.get());
        });
    }

    @Test
    void threadStartsFailAndRecover() {
        threadsFail.set(true);
        var load = new BackgroundLoad(port, "/shop/work?1");
        load.awaitResponses(100);
        assertThat(pool.statistics().failedThreadStarts()).isPositive();
        assertThat(pool.getLargestPoolSize()).isEqualTo(MIN_THREADS);

        threadsFail.set(false);
        waitUntil(() -> pool.getPoolSize() == 4);

        assertThat(load.stop()).containsExactly(Map.entry(200, application.requestCount.get()));
        assertNoPermitIsLeaked();
    }

    @Test
    void withoutAnyPoolThreadRequestsTimeOutAndAdmittedWorkFinishes() {
        RawHttpConnection admitted = clients.connect(port).get("/shop/async");
        waitUntil(() -> !application.asyncContexts.isEmpty());
        pool.set(Setting.MIN_SPARE_THREADS, 0);
        pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(20));
        waitUntil(() -> pool.getPoolSize() == 0);
        threadsFail.set(true);

        application.asyncContexts.remove().dispatch("/hello");

        assertThat(readStatuses(clients.sendGets(100, port, "/shop/hello"))).containsOnly(503);
        assertThat(admitted.readStatus()).isEqualTo(200);
    }

    @Test
    void framesAreReadWhileThreadStartsFail() throws IOException {
        var http2 = new RawHttp2Connection(clients.connect(port));
        waitUntil(() -> pool.getPoolSize() == MIN_THREADS && pool.getSubmittedCount() == 0);
        threadsFail.set(true);
        clients.connect(port).get("/shop/block");
        waitUntil(() -> application.blockedCount.get() == 1);
        pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(20));

        http2.sendRequest(1, "GET", "/shop/hello");

        assertThat(http2.skipToFrame(RawHttp2Connection.HEADERS)).isNotEmpty();
        assertThat(application.requestCount).hasValue(1);
    }

    /** As when handlers use all the CPU time: the pool is below its maximum, but new threads do not get to run. */
    @Test
    void requestsAreParsedWhileNewThreadsGetNoCpuTime() {
        clients.connect(port).get("/shop/block");
        waitUntil(() -> application.blockedCount.get() == 1 && pool.getPoolSize() == 1);
        scheduled = new CompletableFuture<>();

        List<RawHttpConnection> waiting = clients.sendGets(20, port, "/shop/hello");

        waitUntil(() -> pool.statistics().requests().waiting() == 20);
        scheduled.complete(null);
        assertThat(readStatuses(waiting)).containsOnly(200);
    }

    @Test
    void tasksThrowErrorsAndLeaveInterruptsSet() {
        var load = new BackgroundLoad(port, "/shop/work?1");
        for (int i = 0; i < 20; i++) {
            runtime.execute(() -> {
                throw new OutOfMemoryError("From a test");
            });
            runtime.execute(() -> Thread.currentThread().interrupt());
            load.awaitResponses(10);
        }
        assertThat(clients.connect(port).get("/shop/error").readStatus()).isEqualTo(500);

        assertThat(load.stop()).containsExactly(Map.entry(200, application.requestCount.get() - 1));
        assertNoPermitIsLeaked();
        assertThat(pool.statistics().failed()).isEqualTo(20);
        assertThat(uncaught).hasSize(20);
    }

    @Test
    void listenerThrows() {
        Runnable remove = pool.onQueueWait(nanos -> {
            throw new IllegalStateException("From a test");
        });
        var load = new BackgroundLoad(port, "/shop/hello");
        load.awaitResponses(100);

        assertThat(load.stop()).containsExactly(Map.entry(200, application.requestCount.get()));
        remove.run();
        assertThat(uncaught).isNotEmpty();
        assertNoPermitIsLeaked();
    }

    @Test
    void clientsDisconnectWhileWaiting() throws IOException {
        clients.sendGets(4, port, "/shop/block");
        waitUntil(() -> application.blockedCount.get() == 4);
        List<RawHttpConnection> waiting = clients.sendGets(100, port, "/shop/hello");
        waitUntil(() -> pool.statistics().requests().waiting() == 100);

        for (int index = 0; index < waiting.size(); index++) {
            boolean reset = index % 2 == 0;
            waiting.get(index).socket.setSoLinger(reset, 0);
            waiting.get(index).close();
        }

        waitUntil(() -> ApplicationTestBase.countOpenConnections(server, 0) == 4);
        assertThat(pool.statistics().requests().rejected()).containsEntry(RejectionReason.CLIENT_DISCONNECTED, 100L);
        application.releaseAll();
        assertNoPermitIsLeaked();
        assertThat(application.requestCount).hasValue(4);
    }

    @Test
    void poolIsResizedInLoop() {
        var random = new Random(7);
        var load = new BackgroundLoad(port, "/shop/work?1", "/shop/hello");
        for (int i = 0; i < 100; i++) {
            pool.update(settings -> settings.with(Setting.MAX_THREADS, 1 + random.nextInt(8))
                    .with(Setting.MIN_SPARE_THREADS, random.nextInt(8))
                    .with(Setting.MAX_QUEUE_SIZE, random.nextInt(4))
                    .with(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(1 + random.nextInt(5))));
            load.awaitResponses(3);
        }

        assertThat(load.stop()).containsOnlyKeys(200, 503).containsEntry(200, application.requestCount.get());
        assertNoPermitIsLeaked();
    }

    @Test
    void anotherApplicationIsRedeployedFiftyTimes() throws IOException {
        var load = new BackgroundLoad(port, "/shop/work?10");
        long startedBefore = pool.statistics().threadsStarted();
        for (int i = 0; i < 50; i++) {
            server.deployServlet("/other", other);
            assertThat(clients.connect(port).get("/other/hello").readStatus()).isEqualTo(200);
            server.undeploy("/other");
            // What Tomcat's ThreadLocalLeakPreventionListener has a SharedExecutor do.
            pool.renewThreads();
        }

        assertThat(load.stop()).containsExactly(Map.entry(200, application.requestCount.get()));
        assertThat(pool.statistics().threadsStarted()).isGreaterThan(startedBefore + 40);
        assertNoPermitIsLeaked();
    }
}
