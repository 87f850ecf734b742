package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.AJP;
import static io.surgepool.it.support.ServerXml.HTTP2;
import static io.surgepool.it.support.ServerXml.NIO;
import static io.surgepool.it.support.ServerXml.NIO2;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.ServerXml.tlsConnector;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Ajp;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Wars;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every protocol is served by the pool. Tomcat silently falls back to a private pool, so this checks thread names. */
class ProtocolsTest {
    private static TestServer server;

    @BeforeAll
    static void start() throws Exception {
        server = TestServer.start(ServerXml.of(
                pool("name='web' namePrefix='web-' maxThreads='64' minSpareThreads='1'"),
                connector("executor='web' " + NIO, HTTP2),
                connector("executor='web' " + NIO2, HTTP2),
                tlsConnector("executor='web' " + NIO, HTTP2),
                tlsConnector("executor='web' " + NIO2, HTTP2),
                connector("executor='web' " + AJP),
                connector("executor='web' protocol='org.apache.coyote.ajp.AjpNio2Protocol' secretRequired='false'")));
        server.deploy(Wars.of("ROOT.war", ThreadServlet.class));
    }

    @AfterAll
    static void stop() throws Exception {
        server.close();
    }

    @ParameterizedTest(name = "{0} {2}")
    @CsvSource({
        "NIO, 0, HTTP_1_1", "NIO2, 1, HTTP_1_1", "NIO TLS, 2, HTTP_1_1", "NIO2 TLS, 3, HTTP_1_1",
        "NIO, 0, HTTP_2", "NIO2, 1, HTTP_2", "NIO TLS, 2, HTTP_2", "NIO2 TLS, 3, HTTP_2"
    })
    void httpIsServedByThePool(String label, int connector, HttpClient.Version version) {
        HttpClient client = Http.newClient(version);
        URI uri = server.uri(connector, "/thread");
        // The first request negotiates the protocol, and the rest arrive together.
        assertThat(Http.getAsync(client, uri).join().body()).startsWith("web-");

        var responses =
                Stream.generate(() -> Http.getAsync(client, uri)).limit(16).toList();

        assertThat(responses).extracting(CompletableFuture::join).allSatisfy(response -> {
            assertThat(response.version()).isEqualTo(version);
            assertThat(response.body()).as(label).startsWith("web-");
        });
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"NIO, 4", "NIO2, 5"})
    void ajpIsServedByThePool(String label, int connector) throws IOException {
        try (var connection = new Ajp(server.port(connector))) {
            for (int i = 0; i < 3; i++) {
                connection.send("/thread");
                assertThat(connection.receive().body()).as(label).startsWith("web-");
            }
        }
    }
}
