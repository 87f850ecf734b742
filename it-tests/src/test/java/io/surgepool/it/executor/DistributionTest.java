package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.AJP;
import static io.surgepool.it.support.ServerXml.HTTP2;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.ServerXml.tlsConnector;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Ajp;
import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Wars;
import java.net.http.HttpClient;
import org.junit.jupiter.api.Test;

/** What an operator does: one jar in the lib directory of a real Tomcat, and one className. */
class DistributionTest {
    @Test
    void tomcatServesOnThePoolAndExitsOnSigterm() throws Exception {
        // Threads that are not daemons would keep a JVM alive if the pool missed the stop.
        String xml = ServerXml.of(
                pool("name='web' namePrefix='web-' daemon='false' maxIdleTime='45s'"),
                connector("executor='web'"),
                tlsConnector("executor='web'", HTTP2),
                connector("executor='web' " + AJP));
        try (var tomcat = Distribution.start(xml, Wars.of("ROOT.war", ThreadServlet.class, AsyncServlet.class))) {
            var overHttp2 = Http.getAsync(Http.newClient(HttpClient.Version.HTTP_2), tomcat.uri(1, "/thread"))
                    .join();

            assertThat(overHttp2.version()).isEqualTo(HttpClient.Version.HTTP_2);
            assertThat(overHttp2.body()).startsWith("web-");
            assertThat(Http.get(tomcat.uri("/thread")).body()).startsWith("web-");
            assertThat(Http.get(tomcat.uri("/async/dispatch")).body()).startsWith("web-");
            assertThat(Ajp.get(tomcat.port(2), "/thread").body()).startsWith("web-");

            tomcat.sendSigterm();
            tomcat.awaitExit();
            assertThat(tomcat.log()).contains("Destroying ProtocolHandler").doesNotContain("SEVERE", "WARNING [");
        }
    }

    @Test
    void misspeltAttributeExitsWithASuggestion() throws Exception {
        String xml = ServerXml.of(
                pool("name='first' daemon='false'"), pool("name='web' maxThread='50'"), connector("executor='web'"));
        try (var tomcat = Distribution.launch(xml)) {
            tomcat.awaitExit();

            assertThat(tomcat.log())
                    .contains("Executor \"web\" cannot start", "the nearest known name is maxThreads")
                    .doesNotContain("Starting ProtocolHandler");
        }
    }
}
