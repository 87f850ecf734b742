package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.joinStatuses;
import static io.surgepool.it.overload.TestClients.newHttp2Client;
import static io.surgepool.it.overload.TestClients.repeat;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.apache.coyote.AbstractProtocol;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP/2 streams wait and are rejected one by one, and their connection stays open. */
@ServerConfig("overload.xml")
class Http2AdmissionTest extends ApplicationTestBase {
    /** Tomcat's default maxConcurrentStreamExecution. */
    private static final int DEFAULT_STREAM_LIMIT = 20;

    @ParameterizedTest
    @ValueSource(ints = {HTTP, HTTP_WITHOUT_ASYNC_IO})
    void rejectedStreamsDoNotAffectRunningOnes(int connector) {
        HttpClient client = newHttp2Client(server.uri(connector, "/shop/hello"));
        var running = repeat(2, () -> Http.getAsync(client, server.uri(connector, "/shop/block")));
        waitUntil(() -> application.blockedCount.get() == 2);
        setMaxQueueWait(50);

        var shed = repeat(60, () -> Http.getAsync(client, server.uri(connector, "/shop/hello")));

        assertThat(joinStatuses(shed)).containsOnly(503);
        assertThat(shed.get(0).join().headers().firstValue("Surgepool-Rejection"))
                .hasValue("queue-timeout");
        assertThat(Http.getAsync(client, server.uri(connector, "/shop/health"))
                        .join()
                        .statusCode())
                .isEqualTo(200);
        application.releaseAll();
        assertThat(joinStatuses(running)).containsOnly(200);
        assertThat(application.requestCount).hasValue(1 + 2 + 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {HTTP, HTTP_WITHOUT_ASYNC_IO})
    void connectionSurvivesResetsOfRejectedUploads(int connector) throws IOException {
        saturatePool();
        setMaxQueueSize(0);
        var http2 = new RawHttp2Connection(connect(connector));

        for (int stream = 1; stream < 100; stream += 2) {
            http2.sendRequest(stream, "POST", "/shop/upload?" + connector);
            http2.skipToFrame(RawHttp2Connection.HEADERS);
            assertThat(http2.skipToFrame(RawHttp2Connection.RST_STREAM))
                    .as("NO_ERROR")
                    .containsOnly(0);
        }

        assertThat(readAccessLog("/shop/upload?" + connector, 50)).allMatch(line -> line.contains("\" 503 "));
    }

    @Test
    void blockedStreamsDoNotHoldBackOthersOfTheirConnection() {
        web.set(Setting.MAX_THREADS, 2 * DEFAULT_STREAM_LIMIT);
        HttpClient client = newHttp2Client(server.uri("/shop/hello"));
        var running = repeat(DEFAULT_STREAM_LIMIT, () -> Http.getAsync(client, server.uri("/shop/block")));
        waitUntil(() -> application.blockedCount.get() == DEFAULT_STREAM_LIMIT);

        assertThat(joinStatuses(repeat(30, () -> Http.getAsync(client, server.uri("/shop/hello")))))
                .containsOnly(200);

        application.releaseAll();
        assertThat(joinStatuses(running)).containsOnly(200);
    }

    private CompletableFuture<HttpResponse<String>> upload(HttpClient client, int connector, int bodyBytes) {
        return client.sendAsync(
                Http.newRequest(server.uri(connector, "/shop/upload"))
                        .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[bodyBytes]))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @ParameterizedTest
    @ValueSource(ints = {HTTP, HTTP_WITHOUT_ASYNC_IO})
    void waitingUploadsDoNotStarveRunningOne(int connector) {
        HttpClient client = newHttp2Client(server.uri(connector, "/shop/hello"));
        block(connector, 1);

        var uploads = repeat(4, () -> upload(client, connector, TestApplication.LARGE_BODY_BYTES));

        assertThat(uploads)
                .allSatisfy(each ->
                        assertThat(each.join().body()).isEqualTo(String.valueOf(TestApplication.LARGE_BODY_BYTES)));
    }

    @ParameterizedTest
    @ValueSource(ints = {HTTP, HTTP_WITHOUT_ASYNC_IO})
    void connectionSurvivesRejectedLargeUploads(int connector) {
        HttpClient client = newHttp2Client(server.uri(connector, "/shop/hello"));
        var running = repeat(2, () -> Http.getAsync(client, server.uri(connector, "/shop/block")));
        waitUntil(() -> application.blockedCount.get() == 2);
        setMaxQueueSize(0);

        for (int round = 0; round < 10; round++) {
            assertThat(joinStatuses(repeat(20, () -> upload(client, connector, 200_000))))
                    .containsOnly(503);
        }

        application.releaseAll();
        assertThat(joinStatuses(running)).containsOnly(200);
    }

    @ParameterizedTest
    @ValueSource(ints = {HTTP, HTTP_WITHOUT_ASYNC_IO})
    void connectionSurvivesSmallFramesWhileAWaitingUploadHoldsTheWindow(int connector) throws IOException {
        block(connector, 1);
        var http2 = new RawHttp2Connection(connect(connector));
        http2.sendRequest(1, "POST", "/shop/upload");
        waitUntil(() -> application.requestCount.get() == 2);
        http2.sendRequest(3, "POST", "/shop/upload");
        waitUntil(() -> getRequests().waiting() == 1);

        for (int frame = 0; frame < 6; frame++) {
            http2.sendData(1, 1, frame == 5);
        }

        assertThat(http2.skipToFrame(RawHttp2Connection.DATA)).asString().isEqualTo("6");
    }

    @Test
    void windowIsNotWidenedForWaitingUploadsAlone() throws IOException {
        saturatePool();
        var http2 = new RawHttp2Connection(connect(HTTP));
        for (int stream = 1; stream < 100; stream += 2) {
            http2.sendRequest(stream, "POST", "/shop/upload");
        }
        waitUntil(() ->
                getRequests().waiting() == 50 && getRequests().oldestWaiting().toMillis() > 200);

        // The client may send one window for all 50 streams, so Tomcat buffers almost none of them.
        http2.sendPings(1);
        assertThat(http2.readFrameType()).isEqualTo(RawHttp2Connection.PING);

        application.release(1);
        assertThat(http2.readFrameType()).isEqualTo(RawHttp2Connection.WINDOW_UPDATE);
    }

    @Test
    void waitingStreamThatTomcatClosesLeavesNoProcessor() throws IOException {
        var protocol = (AbstractProtocol<?>) server.connector(HTTP).getProtocolHandler();
        saturatePool();
        var http2 = new RawHttp2Connection(connect(HTTP));
        http2.sendRequest(1, "GET", "/shop/record?closed");
        waitUntil(() -> getRequests().waiting() == 1 && protocol.getWaitingProcessorCount() >= 2);
        int processorCount = protocol.getWaitingProcessorCount();
        http2.sendEmptyWindowUpdate(1);
        http2.skipToFrame(RawHttp2Connection.RST_STREAM);

        application.releaseAll();

        waitUntil(() -> getRequests().waiting() == 0 && protocol.getWaitingProcessorCount() < processorCount);
        assertThat(application.queryStrings).isEmpty();
    }
}
