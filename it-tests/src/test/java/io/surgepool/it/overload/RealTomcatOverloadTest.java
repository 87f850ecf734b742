package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.tlsConnector;
import static io.surgepool.it.support.ServerXml.withListener;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** 503s over TLS, signals and heap limits, in Tomcat's own distribution. */
class RealTomcatOverloadTest {
    private static final int WEB = 0;
    private static final int ADMIN = 1;
    private static final int TLS = 2;

    @RegisterExtension
    final TestClients clients = new TestClients();

    @Test
    void rejectsOverTlsAndAnswersEverythingReceivedBeforeSigterm() throws Exception {
        String serverXml = withListener(
                ServerXml.pool(
                        "name='web' maxThreads='11' routeIsolation='false' drainTimeout='10m' neverShed='/shop/probes/*'"),
                partition("name='admin' pool='web' reservedThreads='1'"),
                partition("name='tls' pool='web' maxQueueWait='50ms'"),
                connector("executor='web'"),
                connector("executor='admin'"),
                tlsConnector("executor='tls'", ServerXml.HTTP2));
        try (var tomcat = Distribution.start(
                serverXml, ApplicationTestBase.createWar("shop.war").addClass(TestApplication.class))) {
            List<RawHttpConnection> admitted = clients.sendGets(100, tomcat.port(WEB), "/shop/block");
            RawHttpConnection admin = clients.connect(tomcat.port(ADMIN));
            waitUntil(() -> Http.get(tomcat.uri(ADMIN, "/shop/probes/load"))
                    .headers()
                    .allValues("Load")
                    .contains("10 blocked, 90 queued"));

            for (HttpClient.Version version : HttpClient.Version.values()) {
                HttpClient client = Http.newClient(version);
                HttpResponse<String> shed =
                        Http.getAsync(client, tomcat.uri(TLS, "/shop/hello")).join();
                assertThat(shed.version()).isEqualTo(version);
                assertThat(shed.statusCode()).isEqualTo(503);
                assertThat(Http.getAsync(client, tomcat.uri(TLS, "/shop/probes/tls"))
                                .join()
                                .statusCode())
                        .isEqualTo(200);
            }

            tomcat.sendSigterm();
            waitUntil(() -> tomcat.log().contains("stops accepting connections"));
            assertThat(admin.get("/shop/probes/release").readStatus()).isEqualTo(200);

            assertThat(readStatuses(admitted)).hasSize(100).containsOnly(200);
            assertThat(tomcat.awaitExit()).as("128 + SIGTERM").isEqualTo(143);
            assertThat(tomcat.log()).doesNotContain("SEVERE", "cuts off");
        }
    }

    private static Distribution startWithPool(String settings) throws IOException {
        return Distribution.start(
                withListener(
                        ServerXml.pool("name='web' neverShed='/shop/probes/*' " + settings),
                        connector("executor='web' acceptCount='4000'")),
                ApplicationTestBase.createWar("shop.war")
                        .addClass(TestApplication.class)
                        .addAsManifestResource(
                                new StringAsset("<Context><Manager pathname='SESSIONS.ser'/></Context>"),
                                "context.xml"));
    }

    @Test
    void defaultStopSavesSessionsBesideHungRequestAndEndlessResponse() throws Exception {
        try (var tomcat = startWithPool("")) {
            assertThat(Http.get(tomcat.uri("/shop/session")).statusCode()).isEqualTo(200);
            clients.connect(tomcat.port(WEB)).get("/shop/async");
            clients.connect(tomcat.port(WEB)).get("/shop/block");
            waitUntil(() -> readLoad(tomcat).startsWith("1 blocked"));

            tomcat.sendSigterm();

            assertThat(tomcat.awaitExit()).isEqualTo(143);
            assertThat(tomcat.log()).contains("completed nothing for 3 s");
            assertThat(tomcat.base().resolve("work/Catalina/localhost/shop/SESSIONS.ser"))
                    .isNotEmptyFile();
        }
    }

    private static String readLoad(Distribution tomcat) throws IOException {
        return Http.get(tomcat.uri("/shop/probes/load"))
                .headers()
                .firstValue("Load")
                .orElseThrow();
    }

    /** The distribution has a heap of 256 MB. */
    @Test
    void waitingRequestsAreRejectedBeforeHeapIsExhausted() throws Exception {
        try (var tomcat = startWithPool("maxThreads='2' routeIsolation='false'")) {
            int port = tomcat.port(WEB);
            List<RawHttpConnection> connections = clients.sendGets(2400, port, "/shop/block");
            waitUntil(() -> tomcat.log().contains("is overloaded"));

            assertThat(clients.connect(port).get("/shop/probes/release").readStatus())
                    .isEqualTo(200);

            Map<String, Long> outcomes = connections.stream()
                    .map(RawHttpConnection::readResponse)
                    .collect(Collectors.groupingBy(
                            response -> response.headers().getOrDefault("Surgepool-Rejection", "served"),
                            Collectors.counting()));
            assertThat(outcomes).containsOnlyKeys("served", "memory-limit");
            assertThat(outcomes.get("served")).isBetween(500L, 2399L);
            assertThat(tomcat.log()).doesNotContain("OutOfMemoryError");
        }
    }

    @Test
    void processPauseLongerThanMaxQueueWaitCausesNo503() throws Exception {
        try (var tomcat = startWithPool("maxQueueWait='50ms' adaptiveLimit='false'")) {
            var load = new BackgroundLoad(tomcat.port(WEB), "/shop/hello");
            for (int pause = 0; pause < 8; pause++) {
                load.awaitResponses(100);
                String script = "kill -STOP $0; sleep 0.15; kill -CONT $0";
                assertThat(new ProcessBuilder("sh", "-c", script, Long.toString(tomcat.getPid()))
                                .start()
                                .waitFor())
                        .isZero();
            }

            assertThat(load.stop()).containsOnlyKeys(200);
        }
    }
}
