package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.countThreads;
import static io.surgepool.it.overload.TestClients.openWebSocket;
import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.withListener;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.it.support.Ajp;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.Waits;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.SurgeListener;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.catalina.Context;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Service;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.net.AbstractEndpoint;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stop closes the port, and answers every request that was received. */
class DrainTest {
    private static final String LONG_DRAIN = "drainTimeout='10m' ";

    @RegisterExtension
    final TestClients clients = new TestClients();

    private TestServer server;
    private TestApplication application;
    private SurgeExecutor pool;
    private int port;

    private void start(String settings, String connector) throws IOException, LifecycleException {
        server = TestServer.start(withListener(
                ServerXml.pool(
                        "name='web' namePrefix='drain-' neverShed='/shop/health' routeIsolation='false' " + settings),
                connector("executor='web' " + connector, ServerXml.HTTP2)));
        ((StandardContext) server.deploy(ApplicationTestBase.createWar("shop.war"))).setUnloadDelay(20);
        findApplication();
    }

    private void findApplication() {
        application = ApplicationTestBase.getApplication(server, "/shop");
        port = server.port(0);
        pool = server.executor("web", SharedExecutor.class).surgeExecutor().orElseThrow();
    }

    @AfterEach
    void close() throws LifecycleException {
        application.releaseAll();
        server.close();
    }

    private List<RawHttpConnection> block(int requests, int running) {
        List<RawHttpConnection> connections = clients.sendGets(requests, server.port(0), "/shop/block");
        waitUntil(() -> application.blockedCount.get() == running && pool.getQueueSize() >= requests - running);
        return connections;
    }

    /** Returns once the drain has closed the port. */
    private FutureTask<Void> beginStop(Lifecycle component) {
        int drainCount = server.log().findLines("stops accepting connections").size();
        var stop = new FutureTask<Void>(() -> {
            component.stop();
            return null;
        });
        var thread = new Thread(stop);
        thread.start();
        waitUntil(() -> stop.isDone()
                || server.log().findLines("stops accepting connections").size() > drainCount);
        return stop;
    }

    private static void awaitStop(Future<Void> stop) throws Exception {
        stop.get(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private List<String> findCutOffWarnings() {
        return server.log().findLines("WARNING Surgepool").stream()
                .filter(line -> line.contains("cuts off") || line.contains("stopped:"))
                .toList();
    }

    private void assertPortIsClosed() {
        assertThatThrownBy(() -> clients.connect(port)).hasCauseInstanceOf(ConnectException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {ServerXml.NIO, ServerXml.NIO2})
    void receivedRequestsAreAnsweredAndTheirConnectionsClosed(String protocol) throws Exception {
        start(LONG_DRAIN + "maxThreads='2'", protocol);
        RawHttpConnection keptAlive = clients.connect(port).get("/shop/hello");
        RawHttpConnection probe = clients.connect(port).get("/shop/health");
        assertThat(readStatuses(List.of(keptAlive, probe))).containsOnly(200);
        List<RawHttpConnection> received = new ArrayList<>(block(5, 2));
        waitUntil(() -> pool.statistics().requests().waiting() == 3);

        var stop = beginStop(server.server());

        assertPortIsClosed();
        assertThat(probe.get("/shop/health").readStatus()).isEqualTo(200);
        received.add(keptAlive.get("/shop/hello"));
        waitUntil(() -> pool.statistics().requests().waiting() == 4);
        assertThat(stop).isNotDone();
        application.releaseAll();
        for (RawHttpConnection connection : received) {
            RawHttpConnection.Response response = connection.readResponse();
            assertThat(response.status()).isEqualTo(200);
            assertThat(response.headers()).containsEntry("Connection", "close");
        }
        awaitStop(stop);
        assertThat(findCutOffWarnings()).isEmpty();
        assertThatThrownBy(() -> server.executor("web", SharedExecutor.class).execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class);
        waitUntil(() -> countThreads("drain-") + countThreads("surgepool-web-") == 0);
    }

    /** Tomcat asks for the next read while it still holds the socket's lock, so the next task can find it locked. */
    @Test
    void requestThatArrivesWhileItsSocketIsLockedIsAdmittedAsNewRequest() throws Exception {
        start(LONG_DRAIN + "maxThreads='1'", "");
        var protocol = (AbstractProtocol<?>) server.connector(0).getProtocolHandler();
        RawHttpConnection probe = clients.connect(port).get("/shop/health");
        assertThat(probe.readStatus()).isEqualTo(200);
        Lock socketLock = findOnlySocket(protocol).getLock();
        block(1, 1);
        Executor executor = protocol.getExecutor();
        var submitted = new Semaphore(0);

        socketLock.lock();
        try {
            protocol.setExecutor(task -> {
                protocol.setExecutor(executor);
                executor.execute(task);
                submitted.release();
            });
            probe.get("/shop/health");
            submitted.acquire();
        } finally {
            socketLock.unlock();
        }

        assertThat(probe.readStatus()).isEqualTo(200);
        assertThat(application.blockedCount).hasValue(1);
    }

    private static SocketWrapperBase<?> findOnlySocket(AbstractProtocol<?> protocol)
            throws ReflectiveOperationException {
        Field field = AbstractProtocol.class.getDeclaredField("endpoint");
        field.setAccessible(true);
        return ((AbstractEndpoint<?, ?>) field.get(protocol))
                .getConnections()
                .iterator()
                .next();
    }

    @Test
    void ajpConnectionIsNotReusableAfterItsResponse() throws Exception {
        server = TestServer.start(withListener(
                ServerXml.pool("name='web' maxThreads='1' " + LONG_DRAIN),
                connector("executor='web' " + ServerXml.AJP)));
        server.deploy(ApplicationTestBase.createWar("shop.war"));
        findApplication();
        assertThat(Ajp.get(port, "/shop/hello").reusable()).isTrue();
        try (var running = new Ajp(port);
                var waiting = new Ajp(port)) {
            running.send("/shop/block");
            waiting.send("/shop/block");
            waitUntil(() -> application.blockedCount.get() == 1
                    && pool.statistics().requests().waiting() == 1);

            var stop = beginStop(server.server());
            application.releaseAll();

            assertThat(List.of(running.receive(), waiting.receive()))
                    .allMatch(response -> response.status() == 200 && !response.reusable());
            awaitStop(stop);
        }
    }

    @Test
    void http2GetsGoawayAndResponsesToReceivedStreams() throws Exception {
        start(LONG_DRAIN + "maxThreads='30'", "");
        var http2 = new RawHttp2Connection(clients.connect(port));
        for (int stream = 1; stream < 100; stream += 2) {
            http2.sendRequest(stream, "GET", "/shop/block");
        }
        waitUntil(() -> application.blockedCount.get() == 30
                && pool.statistics().requests().waiting() == 20);

        var stop = beginStop(server.server());

        http2.skipToFrame(RawHttp2Connection.GOAWAY);
        application.releaseAll();
        for (int index = 0; index < 50; index++) {
            http2.skipToFrame(RawHttp2Connection.HEADERS);
        }
        assertThat(application.requestCount).hasValue(50);
        awaitStop(stop);
    }

    @Test
    void openAsyncRequestIsAwaited() throws Exception {
        start(LONG_DRAIN, "");
        RawHttpConnection waiting = clients.connect(server.port(0)).get("/shop/async");
        waitUntil(() -> !application.asyncContexts.isEmpty() && pool.getSubmittedCount() == 0);
        var stop = beginStop(server.server());
        assertPortIsClosed();

        application.asyncContexts.remove().dispatch("/hello");

        assertThat(waiting.readStatus()).isEqualTo(200);
        awaitStop(stop);
    }

    @Test
    @DisabledIfSystemProperty(
            named = "io.surgepool.suspendEveryRequest",
            matches = "true",
            disabledReason = "A request that was suspended is answered without sendfile")
    void sendfileDownloadIsAwaited() throws Exception {
        start(LONG_DRAIN, "socket.txBufSize='65536'");
        Path directory = Files.createDirectory(server.base().resolve("files"));
        Files.write(directory.resolve("large"), new byte[TestApplication.LARGE_BODY_BYTES]);
        Context files = new Tomcat().addContext(server.host(), "/files", directory.toString());
        Tomcat.addServlet(files, "files", new DefaultServlet()).addMapping("/");
        RawHttpConnection download = clients.connect(server.port(0)).get("/files/large");
        waitUntil(() -> download.in.available() > 0 && pool.getSubmittedCount() == 0);
        var stop = beginStop(server.server());

        assertPortIsClosed();
        assertThat(stop).isNotDone();
        assertThat(download.readResponse().body().length()).isEqualTo(TestApplication.LARGE_BODY_BYTES);
        awaitStop(stop);
    }

    @Test
    void cutOffIsLoggedOnceAndWaitingRequestsGet503() throws Exception {
        start("drainTimeout='50ms' maxThreads='2'", "");
        block(2, 2);
        List<RawHttpConnection> queued = clients.sendGets(3, server.port(0), "/shop/block");
        waitUntil(() -> pool.getQueueSize() == 3);

        server.stop();

        assertThat(findCutOffWarnings()).singleElement().asString().contains("cuts off 2 running and 3 queued");
        assertThat(readStatuses(queued)).containsOnly(503);
        assertThat(application.requestCount).hasValue(2);
        waitUntil(() -> application.blockedCount.get() == 0 && countThreads("drain-") == 0);
    }

    @Test
    void defaultDrainEndsWithoutProgress() throws Exception {
        start("", "");
        clients.connect(port).get("/shop/async");
        waitUntil(() -> !application.asyncContexts.isEmpty());
        block(1, 1);

        server.stop();

        assertThat(findCutOffWarnings())
                .singleElement()
                .asString()
                .contains("completed nothing for 3 s", "1 running", "1 open async");
    }

    @Test
    void defaultDrainAnswersQueueThatKeepsMoving() throws Exception {
        start("maxThreads='10'", "");
        List<RawHttpConnection> received = clients.sendGets(100, port, "/shop/work?400");
        waitUntil(() ->
                application.requestCount.get() + pool.statistics().requests().waiting() == 100);

        server.stop();

        assertThat(readStatuses(received)).containsOnly(200);
        assertThat(findCutOffWarnings()).isEmpty();
    }

    @Test
    void drainTimeoutIsReadLive() throws Exception {
        start(LONG_DRAIN, "");
        block(1, 1);
        var stop = beginStop(server.server());

        server.executor("web", SharedExecutor.class).set(Setting.DRAIN_TIMEOUT, Duration.ZERO);

        awaitStop(stop);
        assertThat(findCutOffWarnings()).singleElement().asString().contains("reached drainTimeout");
    }

    @Test
    void serverKeepsAcceptingDuringShutdownDelay() throws Exception {
        start("shutdownDelay='10m'", "");
        var stop = new FutureTask<Void>(() -> {
            server.stop();
            return null;
        });
        Thread.ofPlatform().start(stop);
        waitUntil(() ->
                !server.log().findLines("keeps serving for shutdownDelay=600s").isEmpty());

        assertThat(clients.connect(port).get("/shop/hello").readStatus()).isEqualTo(200);

        server.executor("web", SharedExecutor.class).set(Setting.SHUTDOWN_DELAY, Duration.ZERO);
        awaitStop(stop);
        assertPortIsClosed();
    }

    @Test
    void abortedAsyncRequestsDoNotDelayIdleStop() throws Exception {
        start(LONG_DRAIN, "");
        RawHttpConnection connection = clients.connect(port);
        var http2 = new RawHttp2Connection(connection);
        for (int stream = 1; stream < 10; stream += 2) {
            http2.sendRequest(stream, "GET", "/shop/async");
        }
        clients.connect(port)
                .sendRequest("POST /shop/non-blocking", "Content-Length: 1000")
                .send("abc");
        waitUntil(() -> application.requestCount.get() == 6 && pool.getSubmittedCount() == 0);

        clients.closeAll();
        waitUntil(() -> ApplicationTestBase.countOpenConnections(server, 0) == 0);

        awaitStop(beginStop(server.server()));
        assertThat(findCutOffWarnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {ServerXml.NIO, ServerXml.NIO2})
    void idleServerDoesNotWaitForOpenConnections(String protocol) throws Exception {
        start(LONG_DRAIN, protocol);
        assertThat(clients.connect(server.port(0)).get("/shop/hello").readStatus())
                .isEqualTo(200);
        clients.connect(server.port(0));
        new RawHttp2Connection(clients.connect(server.port(0)));
        WebSocket socket = openWebSocket(server.port(0), new LinkedBlockingQueue<>());

        awaitStop(beginStop(server.server()));

        assertThat(findCutOffWarnings()).isEmpty();
        socket.abort();
    }

    @Test
    void serviceServesAndRejectsAgainAfterRestart() throws Exception {
        start(LONG_DRAIN + "maxThreads='1' maxQueueSize='1'", "");
        Service service = server.server().findServices()[0];
        List<RawHttpConnection> admitted = block(2, 1);
        var stop = beginStop(service);
        application.releaseAll();
        assertThat(readStatuses(admitted)).containsOnly(200);
        awaitStop(stop);

        service.start();

        findApplication();
        admitted = block(2, 1);
        assertThat(clients.connect(server.port(0)).get("/shop/hello").readStatus())
                .isEqualTo(503);
        application.releaseAll();
        assertThat(readStatuses(admitted)).containsOnly(200);
    }

    @Test
    void earlyDrainClosesPortAndIsLoggedOnce() throws Exception {
        start(LONG_DRAIN, "");

        SurgeListener.drain(server.server().findServices());

        assertPortIsClosed();
        server.stop();
        assertThat(server.log().findLines("stops accepting connections")).hasSize(1);
    }

    @Test
    void executorStoppedUnderItsConnectorLeavesNoConnectionHanging() throws Exception {
        start("drainTimeout='0' maxThreads='1'", "");
        block(1, 1);
        RawHttpConnection waiting = clients.connect(port).get("/shop/hello");
        waitUntil(() -> pool.statistics().requests().waiting() == 1);

        server.executor("web", SharedExecutor.class).stop();

        assertThat(waiting.readResponse().headers()).containsEntry("Surgepool-Rejection", "shutdown");
        assertThatThrownBy(clients.connect(port).get("/shop/hello")::readStatus)
                .cause()
                .isNotInstanceOf(SocketTimeoutException.class);
        assertThat(findCutOffWarnings()).singleElement().asString().contains("1 running task(s) interrupted");
        server.executor("web", SharedExecutor.class).start();
        assertThat(clients.connect(port).get("/shop/hello").readStatus()).isEqualTo(200);
    }
}
