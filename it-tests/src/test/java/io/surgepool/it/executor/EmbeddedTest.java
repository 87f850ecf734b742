package io.surgepool.it.executor;

import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.it.support.CurrentBase;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.TempDirectories;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.tomcat.Partition;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.Surgepool;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One call puts an embedded Tomcat on Surgepool. */
class EmbeddedTest {
    private final Tomcat tomcat = new Tomcat();

    @BeforeEach
    void prepare() throws IOException {
        Path base = TempDirectories.create("embedded");
        CurrentBase.set(base);
        tomcat.setBaseDir(base.toString());
        Tomcat.addServlet(tomcat.addContext("", null), "thread", new ThreadServlet())
                .addMapping("/*");
    }

    @AfterEach
    void stop() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
    }

    @Test
    void connectorsAddedAnyTimeBeforeTheStartUseThePool() throws LifecycleException {
        Connector early = addConnector();
        SharedExecutor pool = Surgepool.install(tomcat);
        Connector late = addConnector();
        tomcat.init();
        Connector afterInit = addConnector();
        tomcat.start();

        assertThat(List.of(early, late, afterInit))
                .allSatisfy(each -> assertThat(getServingThread(each)).startsWith("tomcat-exec-"));
        waitUntilAsserted(() -> assertThat(pool.getCompletedTaskCount()).isGreaterThanOrEqualTo(3));

        tomcat.stop();
        assertThat(pool.isTerminated()).isTrue();
    }

    @Test
    void settingsThatNeedTheListenerWorkAtOnce() throws Exception {
        Connector connector = addConnector();
        Surgepool.install(
                tomcat, Settings.defaults().with("maxQueueWait", "30s").with(Setting.NAME_PREFIX, "shop-"));
        tomcat.start();

        assertThat(getServingThread(connector)).startsWith("shop-");
        assertThat(Jmx.read("Tomcat:type=Executor,name=web", "maxQueueWait")).isEqualTo(30_000L);
    }

    @Test
    void aConnectorKeepsAnExecutorOfItsOwn() throws LifecycleException {
        Connector main = addConnector();
        Connector admin = addConnector();
        Surgepool.install(tomcat);
        var partition = new Partition();
        partition.setName("admin");
        partition.setPool("web");
        partition.set(Setting.RESERVED_THREADS, 2);
        Surgepool.install(tomcat.getService(), partition);
        admin.getProtocolHandler().setExecutor(partition);
        tomcat.start();

        assertThat(getServingThread(main)).startsWith("tomcat-exec-");
        assertThat(partition.getCompletedTaskCount()).isZero();
        assertThat(getServingThread(admin)).startsWith("tomcat-exec-");
        waitUntilAsserted(() -> assertThat(partition.getCompletedTaskCount()).isPositive());
    }

    @Test
    void installAfterStartThrows() throws LifecycleException {
        addConnector();
        tomcat.start();

        assertThatIllegalStateException()
                .isThrownBy(() -> Surgepool.install(tomcat))
                .withMessageContaining("before");
        assertThat(tomcat.getService().findExecutors()).isEmpty();
    }

    private Connector addConnector() {
        var connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        tomcat.getService().addConnector(connector);
        return connector;
    }

    private static String getServingThread(Connector connector) {
        return Http.get(URI.create("http://127.0.0.1:" + connector.getLocalPort() + "/"))
                .body();
    }
}
