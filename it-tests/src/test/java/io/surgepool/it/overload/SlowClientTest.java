package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.newHttp2Client;
import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.overload.TestClients.repeat;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slow clients of a saturated pool delay neither 503s nor probes, and need no platform threads. */
@ServerConfig("overload.xml")
class SlowClientTest extends ApplicationTestBase {
    private static final int SLOW_CLIENT_COUNT = 100;

    private void assertResponsesContinueBeside(int connector, Consumer<RawHttpConnection> slowAction) {
        long openBefore = countOpenConnections(server, connector);
        saturatePool();
        setMaxQueueSize(0);
        int threadsBefore = ManagementFactory.getThreadMXBean().getThreadCount();
        repeat(SLOW_CLIENT_COUNT, () -> connect(connector)).forEach(slowAction);

        assertThat(readStatuses(clients.sendGets(10, server.port(HTTP), "/shop/hello")))
                .containsOnly(503);
        assertThat(get("/shop/health").readStatus()).isEqualTo(200);
        assertThat(ManagementFactory.getThreadMXBean().getThreadCount() - threadsBefore)
                .isLessThan(SLOW_CLIENT_COUNT / 2);

        application.releaseAll();
        clients.closeAll();
        waitUntil(() -> countOpenConnections(server, connector) <= openBefore);
    }

    @Test
    void upgradeWithoutBody() {
        assertResponsesContinueBeside(
                HTTP,
                connection -> connection.sendRequest(
                        "POST /shop/upload",
                        "Connection: Upgrade, HTTP2-Settings",
                        "Upgrade: h2c",
                        "HTTP2-Settings: ",
                        "Content-Length: 10"));
    }

    @Test
    void partialHttp2Preface() {
        assertResponsesContinueBeside(
                HTTP_WITHOUT_ASYNC_IO, connection -> connection.send(RawHttp2Connection.PREFACE + "\0\0"));
    }

    @Test
    void partialAjpPacket() {
        assertResponsesContinueBeside(AJP, connection -> connection.send(new byte[] {0x12, 0x34, 0, 100, 2}));
    }

    @Test
    void partialHeaders() {
        assertResponsesContinueBeside(HTTP, connection -> connection.send("GET /shop/hello HTTP/1.1\r\nHo"));
    }

    @Test
    void missingBody() {
        assertResponsesContinueBeside(
                HTTP,
                connection -> assertThat(connection
                                .sendRequest("POST /shop/upload", "Content-Length: 1000")
                                .readStatus())
                        .isEqualTo(503));
    }

    @Test
    void unreadResponses() {
        saturatePool();
        setMaxQueueSize(0);
        long rejectedBefore = getPool().statistics().rejected();
        repeat(
                40,
                () -> clients.connectWithSmallBuffer(server.port(SMALL_BUFFER))
                        .send("OPTIONS * HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(99)));
        waitUntil(() -> getPool().statistics().rejected() >= rejectedBefore + 40);

        assertThat(readStatuses(clients.sendGets(10, server.port(HTTP), "/shop/hello")))
                .containsOnly(503);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL_BUFFER, SMALL_BUFFER_WITHOUT_ASYNC_IO})
    void unreadPingReplies(int connector) throws IOException {
        HttpClient healthyClient = newHttp2Client(server.uri("/shop/hello"));
        List<RawHttp2Connection> nonReadingClients = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            nonReadingClients.add(new RawHttp2Connection(clients.connectWithSmallBuffer(server.port(connector))));
        }
        saturatePool();
        setMaxQueueSize(0);
        nonReadingClients.forEach(http2 -> http2.sendPings(1500));

        assertThat(Http.getAsync(healthyClient, server.uri("/shop/hello"))
                        .join()
                        .statusCode())
                .isEqualTo(503);
    }

    @Test
    void slowDownloadsStayOpenAndDelayNoOtherClient() throws IOException {
        int downloads = 20;
        web.update(settings -> settings.with(Setting.MAX_THREADS, downloads));
        HttpClient healthyClient = newHttp2Client(server.uri("/shop/hello"));
        List<RawHttp2Connection> slow = new ArrayList<>();
        for (int i = 0; i < downloads; i++) {
            slow.add(
                    new RawHttp2Connection(clients.connectWithSmallBuffer(server.port(SMALL_BUFFER_WITHOUT_ASYNC_IO))));
        }
        for (RawHttp2Connection http2 : slow) {
            http2.sendRequest(1, "GET", "/shop/download");
            http2.skipToFrame(RawHttp2Connection.HEADERS);
        }
        setMaxQueueSize(0);
        slow.forEach(http2 -> http2.sendPings(1));

        assertThat(Http.getAsync(healthyClient, server.uri("/shop/hello"))
                        .join()
                        .statusCode())
                .isEqualTo(503);

        assertThat(getPool().getActiveCount()).isEqualTo(downloads);
        assertThat(countOpenConnections(server, SMALL_BUFFER_WITHOUT_ASYNC_IO)).isGreaterThanOrEqualTo(downloads);
    }
}
