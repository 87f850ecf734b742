package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.openWebSocket;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.tlsConnector;
import static io.surgepool.it.support.ServerXml.withListener;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.surgepool.SurgeExecutor;
import io.surgepool.it.support.Ajp;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.Waits;
import io.surgepool.tomcat.SharedExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.catalina.LifecycleException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** A request that was suspended gets the same response as on a connector with Tomcat's own pool. */
@ParameterizedClass(name = "{0}, virtualThreads={1}")
@CsvSource({
    "HTTP_1_1, false",
    "HTTP_1_1, true",
    "NO_KEEP_ALIVE, false",
    "TLS, false",
    "HTTP_2, false",
    "HTTP_2, true",
    "NIO2, false",
    "NIO2_HTTP_2, false"
})
class TransparencyTest {
    private static final int SURGEPOOL = 0;
    private static final int STOCK = 1;
    private static final int BLOCKING = 2;
    private static final int SURGEPOOL_AJP = 3;
    private static final int STOCK_AJP = 4;

    enum Transport {
        HTTP_1_1(""),
        NO_KEEP_ALIVE("maxKeepAliveRequests='1'"),
        TLS(""),
        HTTP_2(""),
        NIO2(ServerXml.NIO2),
        NIO2_HTTP_2(ServerXml.NIO2);

        private final String attributes;

        Transport(String attributes) {
            this.attributes = attributes;
        }

        boolean isHttp2() {
            return this == HTTP_2 || this == NIO2_HTTP_2;
        }

        String toXml(String executor) {
            return isHttp2() || this == TLS
                    ? tlsConnector(executor + " " + attributes, ServerXml.HTTP2)
                    : connector(executor + " " + attributes);
        }
    }

    private record Observed(int status, HttpClient.Version version, Set<String> headerNames, String body) {}

    private static TestServer server;
    private static TestApplication blocker;
    private static HttpClient client;

    @RegisterExtension
    final TestClients clients = new TestClients();

    @Parameter(0)
    Transport transport;

    @Parameter(1)
    boolean virtualThreads;

    @BeforeParameterizedClassInvocation
    static void start(Transport transport, boolean virtualThreads) throws Exception {
        server = TestServer.start(withListener(
                ServerXml.pool("name='web' maxThreads='1' drainTimeout='0' virtualThreads='" + virtualThreads + "'"),
                transport.toXml("executor='web'"),
                transport.toXml(""),
                connector("executor='web'"),
                connector("executor='web' " + ServerXml.AJP),
                connector(ServerXml.AJP)));
        blocker = TransparencyApplication.deploy(server).getBlocker();
        client = Http.newClient(transport.isHttp2() ? HttpClient.Version.HTTP_2 : HttpClient.Version.HTTP_1_1);
    }

    @AfterParameterizedClassInvocation
    static void stop() throws LifecycleException {
        blocker.releaseAll();
        client.shutdownNow();
        server.close();
    }

    /** Sends while the only permit is taken, and frees the permit once the request is suspended. */
    private <T> T sendSuspended(Supplier<CompletableFuture<T>> send) {
        SurgeExecutor pool =
                server.executor("web", SharedExecutor.class).surgeExecutor().orElseThrow();
        RawHttpConnection blocking = clients.connect(server.port(BLOCKING)).get("/shop/block");
        waitUntil(() -> blocker.blockedCount.get() == 1);
        CompletableFuture<T> result = send.get();
        waitUntil(() -> pool.statistics().requests().waiting() == 1);
        blocker.release(1);
        assertThat(blocking.readStatus()).isEqualTo(200);
        return result.orTimeout(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    private static CompletableFuture<Observed> send(
            int connector, String target, UnaryOperator<HttpRequest.Builder> customizer) {
        return client.sendAsync(
                        customizer
                                .apply(Http.newRequest(server.uri(connector, target)))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> new Observed(
                        response.statusCode(),
                        response.version(),
                        response.headers().map().keySet(),
                        response.body()));
    }

    private void assertSameAsStock(String target, int expectedStatus, UnaryOperator<HttpRequest.Builder> customizer) {
        Observed stock = send(STOCK, target, customizer).join();

        assertThat(sendSuspended(() -> send(SURGEPOOL, target, customizer))).isEqualTo(stock);
        assertThat(stock.status()).isEqualTo(expectedStatus);
    }

    @Test
    void dispatchesFiltersSessionsErrorPagesAndFiles() {
        Map.of(
                        "/shop/plain?a=1",
                        200,
                        "/shop/session",
                        200,
                        "/shop/async",
                        200,
                        "/shop/throw",
                        500,
                        "/shop/protected",
                        401,
                        "/shop/large.bin",
                        200,
                        "/shop/missing.bin",
                        404,
                        "/shop",
                        302,
                        "/unmapped",
                        404)
                .forEach((target, status) -> assertSameAsStock(target, status, request -> request));
        assertSameAsStock("/shop/protected", 200, request -> request.header("Authorization", "Basic YTpi"));
    }

    @Test
    void uploads() {
        var body = HttpRequest.BodyPublishers.ofByteArray(new byte[1_000_000]);

        assertSameAsStock("/shop/upload", 200, request -> request.POST(body));
        assertSameAsStock("/shop/upload", 200, request -> request.POST(body).expectContinue(true));
        assertSameAsStock("/shop/upload", 200, request -> request.POST(HttpRequest.BodyPublishers.fromPublisher(body)));
        if (!transport.isHttp2()) {
            assertSameAsStock("/shop/plain?unread-body", 200, request -> request.POST(body));
        }
    }

    @Test
    void oversizedResponseHeader() {
        assumeFalse(transport.isHttp2(), "HTTP/2 has no such limit on responses");

        assertThat(send(STOCK, "/shop/oversized-header", request -> request)
                        .join()
                        .status())
                .isEqualTo(500);
        assertThat(sendSuspended(() -> send(SURGEPOOL, "/shop/oversized-header", request -> request))
                        .status())
                .isEqualTo(500);
    }

    @Test
    void webSocketUpgrade() throws Exception {
        assumeTrue(transport == Transport.HTTP_1_1 || transport == Transport.NIO2, "The test's client speaks ws only");
        BlockingQueue<String> received = new LinkedBlockingQueue<>();

        WebSocket socket = sendSuspended(() -> CompletableFuture.supplyAsync(
                () -> openWebSocket(server.port(SURGEPOOL), received), Thread::startVirtualThread));

        socket.sendText("text", true).join();
        assertThat(received.poll(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isEqualTo("text");
        socket.abort();
    }

    @Test
    void upgradeOnConnectionThatIsNotKeptAlive() throws IOException {
        assumeTrue(transport == Transport.NO_KEEP_ALIVE);

        RawHttpConnection connection =
                sendSuspended(() -> CompletableFuture.completedFuture(clients.connect(server.port(SURGEPOOL))
                        .sendRequest(
                                "GET /shop/echo",
                                "Connection: Upgrade",
                                "Upgrade: websocket",
                                "Sec-WebSocket-Version: 13",
                                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")));

        assertThat(connection.readStatus()).isEqualTo(101);
        connection.send(new byte[] {(byte) 0x81, (byte) 0x81, 0, 0, 0, 0, 'x'});
        assertThat(connection.in.readNBytes(3)).containsExactly(0x81, 1, 'x');
    }

    @Test
    void ajp() throws IOException {
        assumeTrue(transport == Transport.HTTP_1_1);
        try (var connection = new Ajp(server.port(SURGEPOOL_AJP))) {
            for (String target : List.of(
                    "/shop/plain?a=1", "/shop/throw", "/shop/protected", "/shop/large.bin", "/shop/async", "/shop")) {
                sendSuspended(() ->
                        CompletableFuture.completedFuture(target).thenAccept(path -> sendUnchecked(connection, path)));

                assertThat(connection.receive()).isEqualTo(Ajp.get(server.port(STOCK_AJP), target));
            }
        }
    }

    private static void sendUnchecked(Ajp connection, String target) {
        try {
            connection.send(target);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
