package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.joinStatuses;
import static io.surgepool.it.overload.TestClients.newHttp2Client;
import static io.surgepool.it.overload.TestClients.openWebSocket;
import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.overload.TestClients.repeat;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.Waits;
import jakarta.servlet.AsyncContext;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Admitted requests finish while every pool thread is blocked and new requests are rejected. */
@ServerConfig("overload.xml")
class AdmittedWorkTest extends ApplicationTestBase {
    enum Limit {
        WAIT,
        SIZE
    }

    private void rejectNewRequests(Limit limit) {
        saturatePool();
        if (limit == Limit.WAIT) {
            setMaxQueueWait(20);
        } else {
            setMaxQueueSize(0);
        }
        assertThat(get("/shop/hello").readStatus()).isEqualTo(503);
    }

    private AsyncContext takeAsyncContext() {
        waitUntil(() -> !application.asyncContexts.isEmpty() && getPool().getSubmittedCount() == 0);
        return application.asyncContexts.remove();
    }

    @ParameterizedTest
    @CsvSource({"WAIT, HTTP_1_1", "SIZE, HTTP_1_1", "WAIT, HTTP_2", "SIZE, HTTP_2"})
    void asyncRequestsCompleteDispatchStartAndTimeOut(Limit limit, HttpClient.Version version) {
        HttpClient client = version == HttpClient.Version.HTTP_2
                ? newHttp2Client(server.uri("/shop/hello"))
                : Http.newClient(version);
        List<AsyncContext> contexts = new ArrayList<>();
        var responses = repeat(4, () -> {
            var response = Http.getAsync(client, server.uri("/shop/async"));
            contexts.add(takeAsyncContext());
            return response;
        });
        rejectNewRequests(limit);

        contexts.get(0).complete();
        contexts.get(1).dispatch("/hello");
        contexts.get(2).start(contexts.get(2)::complete);
        contexts.get(3).setTimeout(1);

        assertThat(joinStatuses(responses)).containsExactly(200, 200, 200, 500);
        assertThat(responses.get(1).join().body()).startsWith(OVERFLOW_THREAD_PREFIX);
    }

    @ParameterizedTest
    @EnumSource
    void nonBlockingReadsAndWritesContinue(Limit limit) {
        int length = 200_000;
        RawHttpConnection connection = clients.connect(server.port(SMALL_BUFFER))
                .sendRequest("POST /shop/non-blocking", "Content-Length: " + length);
        waitUntil(() -> application.requestCount.get() == 1);
        rejectNewRequests(limit);

        RawHttpConnection.Response response = connection.send(new byte[length]).readResponse();

        assertThat(response.status()).isEqualTo(200);
        assertThat(response.body().length()).isEqualTo(length);
    }

    @ParameterizedTest
    @CsvSource({"WAIT, 0", "SIZE, 0", "WAIT, 1", "SIZE, 1"})
    void webSocketFramesContinue(Limit limit, int connector) throws InterruptedException {
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        WebSocket socket = openWebSocket(server.port(connector), received);
        rejectNewRequests(limit);

        for (int i = 0; i < 10; i++) {
            socket.sendText("frame " + i, true).join();
            assertThat(received.poll(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS))
                    .isEqualTo("frame " + i);
        }
        socket.abort();
    }

    @Test
    void slowContinuationsDoNotStopThe503sAndAreNotLost() {
        List<AsyncContext> contexts = new ArrayList<>();
        List<RawHttpConnection> admitted = repeat(40, () -> {
            RawHttpConnection connection = get("/shop/async");
            contexts.add(takeAsyncContext());
            return connection;
        });
        rejectNewRequests(Limit.WAIT);

        contexts.forEach(context -> context.dispatch("/block"));
        waitUntil(() -> application.blockedCount.get() == 2 + 8);

        assertThat(readStatuses(clients.sendGets(40, server.port(HTTP), "/shop/hello")))
                .containsOnly(503);
        assertThat(get("/shop/health").readStatus()).isEqualTo(200);
        assertThat(application.blockedCount).hasValue(2 + 8);
        application.releaseAll();
        assertThat(readStatuses(admitted)).containsOnly(200);
    }

    @Test
    void asyncTimeoutsFireOnceAndAreNotQueuedRequests() {
        List<AsyncContext> contexts = new ArrayList<>();
        List<RawHttpConnection> admitted = repeat(50, () -> {
            RawHttpConnection connection = get("/shop/async");
            contexts.add(takeAsyncContext());
            return connection;
        });
        saturatePool();
        setMaxQueueSize(1);
        RawHttpConnection waiting = get("/shop/hello");
        waitUntilWaiting(1);
        long rejectedBefore = getPool().statistics().rejected();

        contexts.forEach(context -> context.setTimeout(1));

        assertThat(readStatuses(admitted)).containsOnly(500);
        waitUntil(() -> getPool().getQueueSize() == 1);
        assertThat(getPool().statistics().rejected()).isEqualTo(rejectedBefore);
        application.releaseAll();
        assertThat(waiting.readStatus()).isEqualTo(200);
    }
}
