package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.NIO2;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.ServerXml.service;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.tomcat.SharedExecutor;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

/** Several connectors, pools and Services in one server. */
class LayoutsTest {
    @Test
    void connectorsShareThePoolsThreadsAndQueue() throws Exception {
        String xml = ServerXml.of(
                pool("name='web' namePrefix='web-' minSpareThreads='1' maxThreads='4'"),
                connector("executor='web'"),
                connector("executor='web'"));
        try (var server = TestServer.start(xml);
                var servlet = new BlockingServlet()) {
            server.deployServlet("", servlet);
            SharedExecutor web = server.executor("web", SharedExecutor.class);

            var responses = new ArrayList<>(BlockingServlet.send(3, server, 0));
            servlet.waitUntilBlocked(3);
            assertThat(web.getQueueSize()).as("the pool grows before it queues").isZero();
            responses.addAll(BlockingServlet.send(3, server, 1));
            servlet.waitUntilBlocked(4);
            waitUntilAsserted(() -> assertThat(web.getQueueSize()).isEqualTo(2));
            assertThat(web.getPoolSize()).isEqualTo(4);

            servlet.release();
            assertThat(responses)
                    .allSatisfy(response -> assertThat(response.join().body()).startsWith("web-"));
        }
    }

    @Test
    void fullPoolDoesNotBlockAnother() throws Exception {
        String xml = ServerXml.of(
                pool("name='web' namePrefix='web-' maxThreads='1'"),
                pool("name='admin' namePrefix='admin-' maxThreads='1'"),
                connector("executor='web'"),
                connector("executor='admin'"));
        try (var server = TestServer.start(xml);
                var servlet = new BlockingServlet()) {
            server.deployServlet("", servlet);
            var blocked = BlockingServlet.send(1, server, 0);
            servlet.waitUntilBlocked(1);

            assertThat(Http.get(server.uri(1, "/")).body()).startsWith("admin-");

            servlet.release();
            assertThat(blocked.get(0).join().body()).startsWith("web-");
        }
    }

    @Test
    void eachServiceHasItsOwnPoolsEvenOfTheSameName() throws Exception {
        String xml = ServerXml.server(
                service("Shop", pool("name='web' namePrefix='shop-' maxThreads='2'"), connector("executor='web'")),
                service("Blog", pool("name='web' namePrefix='blog-' maxThreads='3'"), connector("executor='web'")));
        try (var server = TestServer.start(xml)) {
            for (var each : server.server().findServices()) {
                server.deployServlet(each, "", new ThreadServlet());
            }
            assertThat(Http.get(server.uri(0, "/")).body()).startsWith("shop-");
            assertThat(Http.get(server.uri(1, "/")).body()).startsWith("blog-");
            assertThat(Jmx.read("Shop:type=Executor,name=web", "maxThreads")).isEqualTo(2);
            assertThat(Jmx.read("Blog:type=Executor,name=web", "maxThreads")).isEqualTo(3);

            server.server().findService("Shop").stop();

            assertThat(Http.get(server.uri(1, "/")).body()).startsWith("blog-");
        }
    }

    @Test
    void stoppingOneNio2ConnectorLeavesThePoolToTheOther() throws Exception {
        String xml = ServerXml.of(
                pool("name='web' namePrefix='web-' maxThreads='8'"),
                connector("executor='web' " + NIO2),
                connector("executor='web' " + NIO2));
        try (var server = TestServer.start(xml)) {
            server.deployServlet("", new ThreadServlet());
            assertThat(Http.get(server.uri(0, "/")).body()).startsWith("web-");
            assertThat(Http.get(server.uri(1, "/")).body()).startsWith("web-");

            server.connector(0).stop();

            assertThat(Http.get(server.uri(1, "/")).body()).startsWith("web-");
            assertThat(server.executor("web", SharedExecutor.class).isShutdown())
                    .isFalse();
        }
    }
}
