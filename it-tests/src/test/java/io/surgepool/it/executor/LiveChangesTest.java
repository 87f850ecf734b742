package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.config.Settings;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.tomcat.SharedExecutor;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings change while requests are being served. */
class LiveChangesTest {
    private final BlockingServlet servlet = new BlockingServlet();
    private TestServer server;
    private SharedExecutor web;

    private void start(String attributes) throws Exception {
        server = TestServer.start(
                ServerXml.of(pool("name='web' namePrefix='web-' " + attributes), connector("executor='web'")));
        server.deployServlet("", servlet);
        web = server.executor("web", SharedExecutor.class);
    }

    @AfterEach
    void stop() throws Exception {
        servlet.release();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"one call", "one JMX operation", "minimum first", "maximum first"})
    void resizingWorksInAnyOrder(String mode) throws Exception {
        start("minSpareThreads='10' maxThreads='10' maxIdleTime='20ms'");
        for (int[] size : new int[][] {{9, 9}, {40, 60}, {2, 4}}) {
            int min = size[0];
            int max = size[1];
            switch (mode) {
                case "one call" -> assertThat(web.resizePool(min, max)).isTrue();
                case "one JMX operation" -> Jmx.configure(Jmx.WEB, "minSpareThreads=" + min + " maxThreads=" + max);
                case "minimum first" -> {
                    web.setMinSpareThreads(min);
                    web.setMaxThreads(max);
                }
                default -> {
                    web.setMaxThreads(max);
                    web.setMinSpareThreads(min);
                }
            }
            assertThat(web.getMinSpareThreads()).isEqualTo(min);
            assertThat(web.getMaxThreads()).isEqualTo(max);
            waitUntilAsserted(() -> assertThat(web.getPoolSize()).isEqualTo(min));
        }
    }

    @Test
    void raisingTheMaximumStartsQueuedRequestsAndLoweringItDropsNone() throws Exception {
        start("maxThreads='2'");
        var responses = BlockingServlet.send(8, server, 0);
        servlet.waitUntilBlocked(2);
        waitUntilAsserted(() -> assertThat(web.getQueueSize()).isEqualTo(6));

        Jmx.write(Jmx.WEB, "maxThreads", 8);
        servlet.waitUntilBlocked(8);
        Jmx.write(Jmx.WEB, "maxThreads", 1);

        servlet.release();
        assertThat(responses)
                .allSatisfy(response -> assertThat(response.join().body()).startsWith("web-"));
        waitUntilAsserted(() -> assertThat(web.getPoolSize()).isEqualTo(1));
    }

    @Test
    void zeroCapacityRejectsUntilTheQueueIsResized() throws Exception {
        start("maxThreads='1' maxQueueSize='0'");
        var responses = new ArrayList<>(BlockingServlet.send(1, server, 0));
        servlet.waitUntilBlocked(1);

        // A POST, because the client would repeat a GET.
        HttpRequest second = Http.newRequest(server.uri("/"))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        assertThatThrownBy(() -> Http.newClient(HttpClient.Version.HTTP_1_1)
                        .send(second, HttpResponse.BodyHandlers.discarding()))
                .isInstanceOf(IOException.class);
        assertThat(Jmx.read(Jmx.WEB, "rejectedCount")).isEqualTo(1L);

        Jmx.write(Jmx.WEB, "maxQueueSize", 2);
        responses.addAll(BlockingServlet.send(2, server, 0));
        waitUntilAsserted(() -> assertThat(web.getQueueSize()).isEqualTo(2));
        servlet.release();
        assertThat(responses)
                .allSatisfy(response -> assertThat(response.join().body()).startsWith("web-"));
    }

    @Test
    void invalidChangeThrowsAndIsNotAppliedAtRestart() throws Exception {
        start("minSpareThreads='2' maxThreads='4'");
        Settings before = web.settings();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> web.setMaxThreads(0))
                .withMessageContaining("1 or more");
        assertThatIllegalArgumentException().isThrownBy(() -> web.resizePool(3, -1));
        assertThatIllegalArgumentException().isThrownBy(() -> web.setProperty("maxThread", "5"));
        assertThatIllegalArgumentException().isThrownBy(() -> web.setProperty("virtualThreads", "true"));
        assertThatIllegalArgumentException().isThrownBy(() -> web.setName("other"));
        assertThatThrownBy(() -> Jmx.write(Jmx.WEB, "threadPriority", 11)).hasMessageContaining("from 1 to 10");
        assertThatThrownBy(() -> Jmx.write(Jmx.WEB, "namePrefix", null)).hasMessageContaining("namePrefix");
        assertThatThrownBy(() -> Jmx.write(Jmx.WEB, "maxQueueWait", 500L)).hasMessageContaining("SurgeListener");
        assertThatThrownBy(() -> Jmx.configure(Jmx.WEB, "maxThreads=50 maxIdleTime=soon"))
                .hasMessageContaining("maxIdleTime=\"soon\"");
        assertThatThrownBy(() -> Jmx.configure(Jmx.WEB, "maxThreads")).hasMessageContaining("name=value");
        assertThat(web.settings()).isEqualTo(before);

        server.stop();
        server.start();
        assertThat(web.settings()).isEqualTo(before);
        assertThat(Http.get(server.uri("/")).body()).startsWith("web-");
    }
}
