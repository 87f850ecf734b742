package io.surgepool.boot;

import static io.surgepool.boot.TomcatCustomizers.addConnector;
import static io.surgepool.boot.TomcatCustomizers.customizeConnector;
import static io.surgepool.boot.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.tomcat.ManagedExecutor;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.Surgepool;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.junit.jupiter.api.Test;
import org.springframework.beans.DirectFieldAccessor;

/** Applications that customize Tomcat in code. */
class ConnectorsTest {

    @Test
    void anAdditionalConnectorKeepsItsOwnSizeAndIsNotStarved() {
        Connector second = new Connector();
        second.setProperty("maxThreads", "5");
        try (RunningApplication application = RunningApplication.start(
                addConnector(second), "surgepool.max-threads=1", "surgepool.max-queue-wait=1m")) {
            application.occupyThreads(1, "");

            assertThat(new TestClient(second.getLocalPort()).get("/thread").body())
                    .containsPattern("http-nio-.*-exec-");
            SharedExecutor secondPool = application.pools().all().get(1);
            assertThat(secondPool.getMaxThreads()).isEqualTo(5);
            assertThat(secondPool.settings().format(Setting.MAX_QUEUE_WAIT)).isEqualTo("60s");
        }
    }

    @Test
    void aSizeSetInCodeIsKeptAndTheConnectorSeesThePool() {
        AtomicReference<AbstractProtocol<?>> protocol = new AtomicReference<>();
        try (RunningApplication application = RunningApplication.start(customizeConnector(main -> {
            protocol.set((AbstractProtocol<?>) main.getProtocolHandler());
            protocol.get().setMaxThreads(33);
        }))) {
            assertThat(protocol.get().getMaxThreads()).isEqualTo(33);
            assertThat(application.pool().getMaxThreads()).isEqualTo(33);

            application.occupyThreads(3, "");
            Object endpoint = new DirectFieldAccessor(protocol.get()).getPropertyValue("endpoint");
            assertThat(endpoint).hasFieldOrPropertyWithValue("currentThreadsBusy", 3);
        }
    }

    @Test
    void surgepoolSettingsAreVisibleOnTheConnector() {
        try (RunningApplication application = RunningApplication.start("surgepool.max-threads=7")) {
            assertThat(application.getProtocol().getMaxThreads()).isEqualTo(7);

            application.pool().setMaxThreads(9);

            assertThat(application.getProtocol().getMaxThreads()).isEqualTo(9);
        }
    }

    @Test
    void poolServesAfterARestartOfTheConnectorOrItsProtocolHandler() throws Exception {
        try (RunningApplication application = RunningApplication.start()) {
            Connector connector = application.getConnector();
            connector.stop();
            application.getProtocol().setMaxThreads(31);
            application.pool().setMinSpareThreads(3);
            connector.start();
            assertServedByPool(application, connector);
            assertThat(application.pool().getMaxThreads()).isEqualTo(31);
            assertThat(application.getProtocol().getMinSpareThreads()).isEqualTo(3);

            connector.getProtocolHandler().stop();
            connector.getProtocolHandler().start();
            assertServedByPool(application, connector);
        }
    }

    @Test
    void nio2ConnectorRunsOnAPoolAndRestarts() throws Exception {
        Connector nio2 = new Connector("org.apache.coyote.http11.Http11Nio2Protocol");
        try (RunningApplication application = RunningApplication.start(addConnector(nio2))) {
            assertServedByPool(application, nio2);
            nio2.stop();
            nio2.start();
            assertServedByPool(application, nio2);
        }
    }

    private static void assertServedByPool(RunningApplication application, Connector connector) {
        assertThat(new TestClient(connector.getLocalPort()).getStatus("/thread"))
                .isEqualTo(200);
        ManagedExecutor pool = Surgepool.findExecutor(connector);
        assertThat(pool).isIn(application.pools().all());
        waitUntil(
                () -> pool.surgeExecutor().orElseThrow().statistics().requests().completed() == 1);
    }

    @Test
    void customExecutorIsRetained() {
        ExecutorService own = Executors.newCachedThreadPool(task -> new Thread(task, "own"));
        try (RunningApplication application = RunningApplication.start(
                customizeConnector(main -> main.getProtocolHandler().setExecutor(own)))) {
            assertThat(application.client().get("/thread").body()).contains("own,");
            assertThat(application.pools().all()).isEmpty();
        } finally {
            own.shutdownNow();
        }
    }
}
