package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.SURGE_LISTENER;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.ServerXml.service;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Wars;
import io.surgepool.tomcat.Partition;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.SurgeListener;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

/** Tomcat's storeconfig rewrites server.xml from the running server, and leaves out classes that it does not know. */
class StoreConfigTest {
    private static final String STORE_LISTENER =
            "<Listener className='org.apache.catalina.storeconfig.StoreConfigLifecycleListener'/>";
    private static final WebArchive WAR = Wars.of("ROOT.war", ThreadServlet.class, StoreServlet.class);

    @Test
    void surgepoolElementsAreSavedInOrderAndTomcatStartsFromThem() throws Exception {
        String saved = saveConfig(ServerXml.server(
                SURGE_LISTENER,
                STORE_LISTENER,
                service(
                        "Catalina",
                        pool("name='web' namePrefix='a&amp;&quot;b-' maxQueueWait='30s' neverShed='/health, /up/*'"),
                        "<Executor name='stock' minSpareThreads='1'/>",
                        partition("name='admin' pool='web' reservedThreads='2'"),
                        connector("executor='web'"),
                        connector("executor='admin'"),
                        ServerXml.engine(
                                "Catalina", "<Valve className='org.apache.catalina.valves.RemoteIpValve'/>"))));

        assertThat(evaluateXPath(saved, "//Executor/@name")).containsExactly("web", "stock", "admin");
        assertThat(evaluateXPath(saved, "//*[starts-with(@className, 'io.surgepool')]/@className"))
                .containsExactly(
                        SurgeListener.class.getName(), SharedExecutor.class.getName(), Partition.class.getName());
        assertThat(evaluateXPath(saved, "//Engine/Valve/@className"))
                .contains("org.apache.catalina.valves.RemoteIpValve");
        assertThat(saved).contains("maxThreads=\"77\"", "maxQueueWait=\"30s\"", "neverShed=\"/health,/up/*\"");
        assertThat(evaluateXPath(saved, "//Executor[@name='admin']/@*"))
                .as("nothing that the partition only inherits")
                .containsExactlyInAnyOrder(Partition.class.getName(), "admin", "web", "2");

        try (var tomcat = Distribution.start(saved, WAR)) {
            assertThat(Http.get(tomcat.uri(0, "/thread")).body()).startsWith("a&\"b-");
            assertThat(Http.get(tomcat.uri(1, "/thread")).body()).startsWith("a&\"b-");
        }
    }

    @Test
    void aPoolIsSavedWithoutTheSurgeListenerToo() throws Exception {
        String saved = saveConfig(ServerXml.server(
                STORE_LISTENER,
                service("Catalina", pool("name='web' maxIdleTime='45s'"), connector("executor='web'"))));

        assertThat(evaluateXPath(saved, "//*[starts-with(@className, 'io.surgepool')]/@*"))
                .containsExactlyInAnyOrder(SharedExecutor.class.getName(), "web", "45s", "77");
        assertThat(evaluateXPath(saved, "//Connector/@executor")).containsExactly("web");
    }

    private static String saveConfig(String xml) throws IOException {
        try (var tomcat = Distribution.start(xml, WAR)) {
            assertThat(Http.get(tomcat.uri("/store")).statusCode()).isEqualTo(200);
            assertThat(tomcat.log().lines().filter(line -> line.contains("storeconfig")))
                    .noneMatch(line -> line.contains("surgepool"));
            return Files.readString(tomcat.base().resolve("conf/server.xml"));
        }
    }

    private static List<String> evaluateXPath(String xml, String path) throws XPathExpressionException {
        List<String> values = new ArrayList<>();
        XPathFactory.newInstance()
                .newXPath()
                .evaluateExpression(path, new InputSource(new StringReader(xml)), XPathNodes.class)
                .forEach(node -> values.add(node.getNodeValue()));
        return values;
    }
}
