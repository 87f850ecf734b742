package io.surgepool.it.overload;

import static io.surgepool.it.support.Waits.waitUntil;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.it.support.ArquillianTomcat;
import io.surgepool.it.support.TestServer;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.tomcat.SharedExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.apache.catalina.Wrapper;
import org.apache.coyote.AbstractProtocol;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The {@link TestApplication} at /shop under Arquillian. Each test finds the pool "web" idle and as server.xml has it. */
@ArquillianTest
abstract class ApplicationTestBase {
    // The connectors of overload.xml.
    static final int HTTP = 0;
    static final int HTTP_WITHOUT_ASYNC_IO = 1;
    static final int AJP = 2;
    static final int SMALL_BUFFER = 3;
    static final int SMALL_BUFFER_WITHOUT_ASYNC_IO = 4;

    static final String OVERFLOW_THREAD_PREFIX = "surgepool-overflow-";

    @RegisterExtension
    final TestClients clients = new TestClients();

    TestServer server;
    SharedExecutor web;
    TestApplication application;
    private Settings original;

    @Deployment(testable = false)
    static WebArchive createDeployment() {
        return createWar("shop.war");
    }

    /** A WAR without classes, so that the test and the application share one TestApplication. */
    static WebArchive createWar(String name) {
        return ShrinkWrap.create(WebArchive.class, name).setWebXML(new StringAsset("""
                <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
                  <servlet>
                    <servlet-name>shop</servlet-name>
                    <servlet-class>io.surgepool.it.overload.TestApplication</servlet-class>
                    <load-on-startup>1</load-on-startup>
                    <async-supported>true</async-supported>
                  </servlet>
                  <servlet-mapping><servlet-name>shop</servlet-name><url-pattern>/</url-pattern></servlet-mapping>
                </web-app>"""));
    }

    static TestApplication getApplication(TestServer server, String contextPath) {
        return (TestApplication) ((Wrapper) server.host().findChild(contextPath).findChild("shop")).getServlet();
    }

    static long countOpenConnections(TestServer server, int connector) {
        // The acceptor counts the connection that it waits for.
        return ((AbstractProtocol<?>) server.connector(connector).getProtocolHandler()).getConnectionCount() - 1;
    }

    @BeforeEach
    void findApplication() {
        server = ArquillianTomcat.server();
        web = server.executor("web", SharedExecutor.class);
        original = web.givenSettings();
        application = getApplication(server, "/shop");
        application.reset();
    }

    @AfterEach
    void restoreIdleState() {
        application.releaseAll();
        clients.closeAll();
        web.update(changed -> original);
        waitUntil(() -> application.blockedCount.get() == 0
                && getPool().getSubmittedCount() == 0
                && getRequests().running() == 0);
    }

    SurgeExecutor getPool() {
        return web.surgeExecutor().orElseThrow();
    }

    RequestStatistics getRequests() {
        return getPool().statistics().requests();
    }

    void waitUntilWaiting(int requestCount) {
        waitUntil(() -> getRequests().waiting() == requestCount);
    }

    void setMaxQueueWait(long millis) {
        web.update(settings -> settings.with(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(millis)));
    }

    void setMaxQueueSize(int size) {
        web.update(settings -> settings.with(Setting.MAX_QUEUE_SIZE, size));
    }

    RawHttpConnection connect(int connector) {
        return clients.connect(server.port(connector));
    }

    RawHttpConnection get(String target) {
        return connect(HTTP).get(target);
    }

    /** Blocks every pool thread in a request. */
    List<RawHttpConnection> saturatePool() {
        return block(HTTP, getPool().getMaximumPoolSize());
    }

    List<RawHttpConnection> block(int connector, int requests) {
        int before = application.blockedCount.get();
        List<RawHttpConnection> connections = clients.sendGets(requests, server.port(connector), "/shop/block");
        waitUntil(() -> application.blockedCount.get() == before + requests);
        return connections;
    }

    /** Returns the access log's lines that hold this text, once there are that many. */
    List<String> readAccessLog(String text, int lines) throws IOException {
        waitUntil(() -> readAccessLog(text).size() >= lines);
        return readAccessLog(text);
    }

    private List<String> readAccessLog(String text) throws IOException {
        return Files.readAllLines(server.base().resolve("logs/access")).stream()
                .filter(line -> line.contains(text))
                .toList();
    }
}
