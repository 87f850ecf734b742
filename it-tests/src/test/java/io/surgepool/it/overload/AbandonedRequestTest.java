package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.Waits.waitUntil;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.it.support.Ajp;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.Tls;
import io.surgepool.monitor.RejectionReason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens to a waiting request whose client has disconnected, and the order of waiting requests. */
@ServerConfig("overload.xml")
class AbandonedRequestTest extends ApplicationTestBase {
    enum Protocol {
        HTTP_1_1,
        TLS,
        HTTP_2_RESET,
        HTTP_2_CLOSE
    }

    private Connector tlsConnector;
    private int tlsPort;

    /** Added to the running Service, which shows that such a connector gets admission too. */
    @BeforeEach
    void addTlsConnector() {
        tlsConnector = Tls.createConnector();
        tlsConnector.getProtocolHandler().setExecutor(web);
        server.server().findServices()[0].addConnector(tlsConnector);
        tlsPort = tlsConnector.getLocalPort();
    }

    @AfterEach
    void removeTlsConnector() throws LifecycleException {
        server.server().findServices()[0].removeConnector(tlsConnector);
        tlsConnector.destroy();
    }

    private long countDisconnects() {
        return getRequests().rejected().get(RejectionReason.CLIENT_DISCONNECTED);
    }

    private void sendAndDisconnect(Protocol protocol, String method) throws IOException {
        String target = "/shop/record?abandoned";
        switch (protocol) {
            case HTTP_1_1, TLS -> {
                try (Socket socket = protocol == Protocol.TLS
                        ? Tls.context().getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), tlsPort)
                        : connect(HTTP).socket) {
                    socket.getOutputStream()
                            .write((method + " " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
                                    .getBytes(StandardCharsets.US_ASCII));
                    waitUntilWaiting(1);
                }
            }
            case HTTP_2_RESET, HTTP_2_CLOSE -> {
                RawHttpConnection connection = connect(HTTP);
                var http2 = new RawHttp2Connection(connection);
                http2.sendRequest(1, method, target);
                waitUntilWaiting(1);
                if (protocol == Protocol.HTTP_2_RESET) {
                    http2.sendReset(1);
                    // The reply shows that Tomcat has read the reset.
                    http2.sendPings(1);
                    http2.skipToFrame(RawHttp2Connection.PING);
                } else {
                    connection.close();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void abandonedGetDoesNotReachApplication(Protocol protocol) throws IOException {
        saturatePool();
        long disconnectsBefore = countDisconnects();

        sendAndDisconnect(protocol, "GET");

        waitUntil(() -> countDisconnects() == disconnectsBefore + 1);
        application.releaseAll();
        assertThat(get("/shop/record?connected").readStatus()).isEqualTo(200);
        assertThat(application.queryStrings).containsExactly("connected");
    }

    @Test
    void abandonedAjpGetDoesNotReachApplication() throws IOException {
        saturatePool();
        try (var ajp = new Ajp(server.port(AJP))) {
            ajp.send("/shop/record?abandoned");
            waitUntilWaiting(1);
        }

        waitUntilWaiting(0);
        assertThat(application.queryStrings).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP_1_1", "TLS", "HTTP_2_RESET"})
    void abandonedPostRunsAfterConnectedRequests(Protocol protocol) throws IOException {
        web.set(Setting.MAX_THREADS, 1);
        saturatePool();
        sendAndDisconnect(protocol, "POST");
        get("/shop/record?connected");
        waitUntil(() ->
                getRequests().waiting() == 2 && getRequests().oldestWaiting().toMillis() > 100);

        application.releaseAll();

        waitUntilAsserted(() -> assertThat(application.queryStrings).containsExactly("connected", "abandoned"));
    }

    @ParameterizedTest
    @CsvSource({"all, POST, 0", "none, GET, 1"})
    void settingSelectsWhatIsDropped(String setting, String method, int expectedCount) throws IOException {
        web.update(settings -> settings.with("dropAbandonedRequests", setting));
        saturatePool();
        sendAndDisconnect(Protocol.HTTP_1_1, method);

        application.releaseAll();

        waitUntil(() ->
                getRequests().waiting() + getRequests().running() + getPool().getSubmittedCount() == 0);
        assertThat(application.queryStrings).hasSize(expectedCount);
    }

    @Test
    void orderIsFifoWithinPriorityDespiteFewDisconnects() {
        web.update(settings -> settings.with(Setting.MAX_THREADS, 1).with("routePriorities", "/shop/hello=low"));
        saturatePool();
        RawHttpConnection lowPriority = get("/shop/hello");
        waitUntilWaiting(1);
        List<RawHttpConnection> connections = new ArrayList<>();
        for (int index = 0; index < 30; index++) {
            connections.add(get("/shop/record?" + index));
            waitUntilWaiting(index + 2);
        }
        connections.subList(0, 2).forEach(RawHttpConnection::close);
        waitUntilWaiting(29);
        get("/shop/block");
        waitUntilWaiting(30);

        application.release(1);

        assertThat(readStatuses(connections.subList(2, 30))).containsOnly(200);
        assertThat(application.queryStrings)
                .containsExactlyElementsOf(
                        IntStream.range(2, 30).mapToObj(Integer::toString).toList());
        waitUntil(() -> application.requestCount.get() == 30 && getRequests().waiting() == 1);
        application.releaseAll();
        assertThat(lowPriority.readStatus()).isEqualTo(200);
    }
}
