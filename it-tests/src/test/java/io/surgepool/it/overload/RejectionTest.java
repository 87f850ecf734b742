package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.overload.TestClients.repeat;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.it.support.Ajp;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.Waits;
import io.surgepool.tomcat.internal.request.AdmissionValve;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.catalina.Pipeline;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** New requests past a limit get 503, even while every pool thread is blocked. */
@ServerConfig("overload.xml")
class RejectionTest extends ApplicationTestBase {
    @Test
    void timedOutRequestGets503AndIsOnlyInAccessLog() throws IOException {
        saturatePool();
        setMaxQueueWait(100);
        long shedBefore = getPool().statistics().shed();

        RawHttpConnection.Response response = get("/shop/late").readResponse();

        assertThat(response.status()).isEqualTo(503);
        assertThat(response.headers())
                .containsEntry("Surgepool-Rejection", "queue-timeout")
                .containsKey("Date");
        assertThat(application.requestCount).hasValue(2);
        assertThat(getPool().statistics().shed()).isEqualTo(shedBefore + 1);
        assertThat(readAccessLog("/shop/late", 1)).singleElement().asString().contains("\" 503 ");
    }

    @Test
    void requestsPastTheQueueSizeGet503AndThoseWithinItAreServed() {
        List<RawHttpConnection> running = saturatePool();
        setMaxQueueSize(3);
        List<RawHttpConnection> queued = clients.sendGets(3, server.port(HTTP), "/shop/hello");
        waitUntilWaiting(3);

        assertThat(readStatuses(clients.sendGets(40, server.port(HTTP), "/shop/hello")))
                .containsOnly(503);

        application.releaseAll();
        assertThat(readStatuses(running)).containsOnly(200);
        assertThat(readStatuses(queued)).containsOnly(200);
        assertThat(application.requestCount).hasValue(5);
    }

    @ParameterizedTest(name = "maxQueueWait={0}")
    @ValueSource(longs = {-1, 60_000})
    void burstWithinMaxQueueWaitIsServed(long limit) {
        saturatePool();
        setMaxQueueWait(limit);
        List<RawHttpConnection> burst = clients.sendGets(150, server.port(HTTP), "/shop/hello");
        waitUntil(() -> getPool().getQueueSize() == 150);

        application.releaseAll();

        assertThat(readStatuses(burst)).containsOnly(200);
    }

    @Test
    void servedRequestsStayWithinMaxQueueWait() {
        web.update(settings -> settings.with(Setting.MAX_THREADS, 1));
        setMaxQueueWait(250);

        List<RawHttpConnection.Response> responses = clients.sendGets(50, server.port(HTTP), "/shop/work?100").stream()
                .map(RawHttpConnection::readResponse)
                .toList();

        assertThat(responses).extracting(RawHttpConnection.Response::status).containsOnly(200, 503);
        assertThat(responses.stream().filter(response -> response.status() == 200))
                .hasSize(application.requestCount.get())
                .allSatisfy(served -> assertThat(Long.valueOf(served.headers().get("Queue-Wait")))
                        .isLessThanOrEqualTo(250));
        clients.closeAll();
        waitUntil(() -> countOpenConnections(server, HTTP) == 0);
    }

    @Test
    void standingQueueShortensTimeout() throws IOException {
        saturatePool();
        setMaxQueueWait(1000);
        assertThat(get("/shop/hello?first").readStatus()).isEqualTo(503);

        assertThat(readStatuses(repeat(5, () -> get("/shop/hello?standing")))).containsOnly(503);

        assertThat(readAccessLog("/shop/hello?standing", 5))
                .anySatisfy(line -> assertThat(parseLastField(line)).isLessThan(1000));
    }

    @Test
    void queueWaitAttributeIsInAccessLog() throws IOException {
        saturatePool();
        RawHttpConnection waiting = get("/shop/waited").get("/shop/pipelined");
        waitUntil(() -> getPool().statistics().oldestQueued().toMillis() >= 150);
        application.releaseAll();

        long waited = Long.parseLong(waiting.readResponse().headers().get("Queue-Wait"));

        assertThat(waited).isBetween(150L, Waits.TIMEOUT.toMillis());
        assertThat(parseLastField(readAccessLog("/shop/waited", 1).get(0))).isEqualTo(waited);
        assertThat(waiting.readResponse().headers())
                .hasEntrySatisfying(
                        "Queue-Wait", wait -> assertThat(Long.parseLong(wait)).isLessThan(waited));
    }

    private static long parseLastField(String line) {
        return Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/no-such-application", "/shop/../../invalid", "/shop/%zz"})
    void rejectedUnmappedRequestIsInAccessLog(String target) throws IOException {
        saturatePool();
        setMaxQueueSize(0);

        assertThat(get(target).readStatus()).isEqualTo(503);

        assertThat(readAccessLog(target, 1)).singleElement().asString().contains("\" 503 ");
    }

    @Test
    void tomcatStillAnswersOptionsAndRedirects() {
        saturatePool();
        setMaxQueueSize(0);

        RawHttpConnection connection = connect(HTTP).sendRequest("OPTIONS *");
        assertThat(connection.readStatus()).isEqualTo(200);
        assertThat(connection.get("/shop/hello").readStatus()).isEqualTo(503);
        assertThat(get("/shop").readResponse().headers()).containsEntry("Location", "/shop/");
        assertThat(application.requestCount).hasValue(2);
    }

    @Test
    void ajpGets503AndKeepsItsConnection() throws IOException {
        saturatePool();
        setMaxQueueWait(50);
        try (var ajp = new Ajp(server.port(AJP))) {
            ajp.send("/shop/hello");
            Ajp.Response shed = ajp.receive();
            assertThat(shed.status()).isEqualTo(503);
            assertThat(shed.headers()).containsEntry("Surgepool-Rejection", "queue-timeout");

            ajp.send("/shop/health");
            assertThat(ajp.receive().status()).isEqualTo(200);
        }
    }

    @Test
    void clientThatSendsLargeBodyReadsIts503() {
        saturatePool();
        setMaxQueueSize(0);
        int length = 4 * TestApplication.LARGE_BODY_BYTES;

        RawHttpConnection sized = connect(HTTP)
                .sendRequest("POST /shop/upload", "Content-Length: " + length)
                .send(new byte[length]);
        assertThat(sized.readStatus()).isEqualTo(503);

        RawHttpConnection chunked = connect(HTTP).sendRequest("POST /shop/upload", "Transfer-Encoding: chunked");
        chunked.send(Integer.toHexString(length) + "\r\n")
                .send(new byte[length])
                .send("\r\n0\r\n\r\n");
        assertThat(chunked.readStatus()).isEqualTo(503);
    }

    @Test
    void expectContinueGets503InsteadOf100() {
        saturatePool();
        setMaxQueueSize(0);

        RawHttpConnection expecting =
                connect(HTTP).sendRequest("POST /shop/upload", "Content-Length: 1000000", "Expect: 100-continue");

        assertThat(expecting.readStatus()).isEqualTo(503);
    }

    @ParameterizedTest(name = "suspended={0}")
    @ValueSource(booleans = {false, true})
    void connectionStaysOpenAfter503(boolean suspended) throws IOException {
        saturatePool();
        if (suspended) {
            setMaxQueueWait(1);
        } else {
            setMaxQueueSize(0);
        }
        RawHttpConnection connection = connect(HTTP);
        Set<String> retryAfterValues = new HashSet<>();

        for (int index = 0; index < 25; index++) {
            connection
                    .get("/shop/kept" + suspended)
                    .sendRequest("POST /shop/upload", "Content-Length: 3")
                    .send("abc");
            for (RawHttpConnection.Response response : repeat(2, connection::readResponse)) {
                assertThat(response.status()).isEqualTo(503);
                assertThat(response.headers()).doesNotContainKey("Connection");
                retryAfterValues.add(response.headers().get("Retry-After"));
            }
        }

        assertThat(retryAfterValues).hasSizeGreaterThan(1).isSubsetOf("1", "2", "3");
        assertThat(readAccessLog("/shop/kept" + suspended, 25))
                .hasSize(25)
                .allMatch(line -> line.contains("\" 503 - "));
        assertThat(connection.get("/shop/health").readStatus()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /shop/hello HTTP/1.0\r\n\r\n",
                "GET /shop/hello HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n",
                "POST /shop/upload HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
                "POST /shop/upload HTTP/1.1\r\nHost: a\r\nContent-Length: 5\r\nExpect: 100-continue\r\n\r\n"
            })
    void connectionClosesAfter503WhereReuseIsUnsafe(String request) throws IOException {
        saturatePool();
        setMaxQueueSize(0);
        RawHttpConnection connection = connect(HTTP).send(request);

        RawHttpConnection.Response response = connection.readResponse();

        assertThat(response.status()).isEqualTo(503);
        assertThat(response.headers()).containsEntry("Connection", "close");
        assertThat(connection.isAtEndOfStream()).isTrue();
    }

    @Test
    void engineValveSees503AndItsHeadersStayText() {
        var statuses = new LinkedBlockingQueue<Integer>();
        var valve = new ValveBase(true) {
            @Override
            public void invoke(Request request, Response response) throws IOException, ServletException {
                response.setHeader("Echo", request.getParameter("echo"));
                getNext().invoke(request, response);
                statuses.add(response.getStatus());
            }
        };
        Pipeline pipeline = server.host().getParent().getPipeline();
        Valve admissionValve = pipeline.getFirst();
        saturatePool();
        setMaxQueueSize(0);
        pipeline.removeValve(admissionValve);
        pipeline.addValve(valve);
        pipeline.addValve(new AdmissionValve());
        try {
            assertThat(get("/shop/hello?echo=a%0d%0aInjected:%20b")
                            .readResponse()
                            .headers())
                    .containsEntry("Echo", "a  Injected: b")
                    .doesNotContainKey("Injected");
            assertThat(statuses).containsExactly(503);
        } finally {
            pipeline.removeValve(valve);
        }
    }

    @Test
    void pipeliningClientDoesNotOvertakeWaitingRequests() {
        web.set(Setting.MAX_THREADS, 1);
        RawHttpConnection pipelining = connect(HTTP).get("/shop/block");
        for (int index = 0; index < 10; index++) {
            pipelining.get("/shop/record?pipelined");
        }
        waitUntil(() -> application.blockedCount.get() == 1);
        RawHttpConnection other = get("/shop/record?other");
        waitUntil(() -> getRequests().oldestWaiting().toMillis() > 50);

        application.releaseAll();

        assertThat(other.readStatus()).isEqualTo(200);
        assertThat(repeat(11, pipelining::readStatus)).containsOnly(200);
        assertThat(application.queryStrings).hasSize(11).first().isEqualTo("other");
    }

    @Test
    void idleClosesAndPartialHeadersDoNotFillQueue() {
        List<RawHttpConnection> idle = repeat(100, () -> connect(HTTP));
        saturatePool();
        setMaxQueueSize(2);
        long rejectedBefore = getPool().statistics().rejected();

        idle.subList(0, 50).forEach(RawHttpConnection::close);
        idle.subList(50, 100).forEach(connection -> connection.send("GET /shop/hello HTTP/1.1\r\nHo"));
        List<RawHttpConnection> queued = clients.sendGets(2, server.port(HTTP), "/shop/hello");
        waitUntil(
                () -> countOpenConnections(server, HTTP) == 54 && getRequests().waiting() == 2);

        waitUntil(() -> getPool().getQueueSize() == 2);
        assertThat(getPool().statistics().rejected()).isEqualTo(rejectedBefore);
        application.releaseAll();
        assertThat(readStatuses(queued)).containsOnly(200);
    }

    /** Tomcat answers OPTIONS * itself, with 200 and keep-alive, and then discards the body. */
    @Test
    void bodyOfRejectedRequestIsNotParsedAsRequest() throws IOException {
        saturatePool();
        setMaxQueueWait(1);
        String body = "GET /shop/probes/from-body HTTP/1.1\r\nHost: localhost\r\n\r\n";
        RawHttpConnection connection =
                connect(HTTP).sendRequest("OPTIONS *", "Expect: 100-continue", "Content-Length: " + body.length());
        assertThat(connection.readStatus()).isEqualTo(200);

        connection.send(body).sendRequest("GET /shop/health", "Connection: close");

        assertThat(connection.readStatus()).isEqualTo(200);
        assertThat(connection.isAtEndOfStream()).isTrue();
        assertThat(application.requestCount).hasValue(2 + 1);
    }
}
