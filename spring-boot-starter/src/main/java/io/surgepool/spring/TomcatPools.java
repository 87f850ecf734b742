package io.surgepool.spring;

import io.surgepool.config.Settings;
import io.surgepool.spring.internal.ConnectorBinding;
import io.surgepool.spring.internal.ConnectorBinding.StockExecutor;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.Surgepool;
import io.surgepool.tomcat.internal.support.ShutdownLog;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.coyote.AbstractProtocol;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.AbstractConfigurableWebServerFactory;
import org.springframework.boot.web.server.Shutdown;

/**
 * The pools of the application's Tomcat. Inject this bean to read their statistics or change their settings live. It
 * has no pools with {@code surgepool.enabled=false}, or if no embedded Tomcat was started.
 *
 * <p>As under stock Boot, each connector has a pool of its own, so a busy one cannot starve another. The main
 * connector's is named {@code web}, and the additional connectors' {@code web-2}, {@code web-3} and so on.
 */
public final class TomcatPools {
    private static final Log LOG = LogFactory.getLog(TomcatPools.class);
    private static final String MAIN_POOL_NAME = "web";

    /** A pool, and the name by which Tomcat's own meters identify its connector. */
    record ConnectorPool(SharedExecutor pool, String connectorName) {}

    /** The Tomcat that the pools belong to. */
    record EmbeddedServer(Service service, Context application, boolean gracefulShutdown) {}

    private final SurgepoolProperties properties;
    private final List<ConnectorPool> connectorPools = new CopyOnWriteArrayList<>();
    private volatile @Nullable EmbeddedServer server;

    TomcatPools(SurgepoolProperties properties) {
        this.properties = properties;
    }

    /** Returns the main connector's pool. There is none if that connector has another executor. */
    public Optional<SharedExecutor> main() {
        return all().stream()
                .filter(pool -> pool.getName().equals(MAIN_POOL_NAME))
                .findFirst();
    }

    /** Returns every pool, in the order of the connectors. */
    public List<SharedExecutor> all() {
        return connectorPools.stream().map(ConnectorPool::pool).toList();
    }

    List<ConnectorPool> getConnectorPools() {
        return connectorPools;
    }

    Optional<EmbeddedServer> findServer() {
        return Optional.ofNullable(server);
    }

    /** Boot customizes its Context when all connectors are added and customized, and Tomcat has not yet started. */
    void install(Context application, Object factory) {
        // Further servers that the application creates with the same factory keep Tomcat's own pools.
        if (server != null) {
            return;
        }
        Log shutdownLog = LogFactory.getLog(ShutdownLog.class);
        ShutdownLog.redirect(shutdownLog::info, shutdownLog::warn);
        ConnectorSettings settings = new ConnectorSettings(properties);
        Service service = Container.getService(application);
        // Before the SurgeListener, which must not delay or drain: Boot stops Tomcat only after its own shutdown.
        service.getServer().addLifecycleListener(event -> {
            if (event.getType().equals(Lifecycle.BEFORE_STOP_EVENT)) {
                all().forEach(SharedExecutor::terminateNow);
            }
        });
        Connector[] connectors = service.findConnectors();
        for (int index = 0; index < connectors.length; index++) {
            installPool(connectors[index], index, settings);
        }
        boolean graceful = factory instanceof AbstractConfigurableWebServerFactory configured
                && configured.getShutdown() == Shutdown.GRACEFUL;
        server = connectorPools.isEmpty() ? null : new EmbeddedServer(service, application, graceful);
    }

    private void installPool(Connector connector, int index, ConnectorSettings settings) {
        if (!(connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol)) {
            return;
        }
        StockExecutor stock = settings.findStockExecutor(protocol, index == 0).orElse(null);
        if (stock == null) {
            LOG.info("Connector " + protocol.getName() + " keeps the executor that the application gave it, "
                    + protocol.getExecutor().getClass().getName() + "; surgepool.* does not apply to it");
            return;
        }
        protocol.setExecutor(null);
        String name = index == 0 ? MAIN_POOL_NAME : MAIN_POOL_NAME + "-" + (index + 1);
        Settings poolSettings = index == 0
                ? settings.computeForMain(protocol, stock)
                : settings.computeForAdditional(protocol, stock, name);
        SharedExecutor pool = new SharedExecutor();
        pool.setName(name);
        pool.update(_ -> poolSettings);
        Surgepool.install(connector.getService(), pool);
        ConnectorBinding.bind(connector, pool, stock);
        connectorPools.add(new ConnectorPool(pool, ObjectName.unquote(protocol.getName())));
    }
}
