package io.surgepool.spring.internal;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.tomcat.ExecutorFacade;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.internal.coyote.Endpoints;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.LifecycleState;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.net.AbstractEndpoint;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.WebServerException;

/**
 * Makes a pool behave as the private pool of one connector: it stops and restarts with the connector, and the
 * connector's thread attributes read and write its settings.
 *
 * <p>The endpoint keeps its own copy of those attributes. A change of the pool is copied to it at once. A change of the
 * endpoint reaches the pool through {@link ThreadPoolFacade} or, where Tomcat applies it only at a start, then.
 */
public final class ConnectorBinding {
    /** The executor that the connector would have without Surgepool. */
    public enum StockExecutor {
        THREAD_POOL,
        /** From the connector's {@code useVirtualThreads}. */
        INTERNAL_VIRTUAL,
        /** From {@code spring.threads.virtual.enabled}. */
        EXTERNAL_VIRTUAL
    }

    private static final int MAX_MIN_SPARE_THREADS = 100_000;

    /** Bound while settings are copied to the endpoint, whose setters call the facade. */
    private static final ScopedValue<Boolean> COPYING = ScopedValue.newInstance();

    private final Connector connector;
    private final AbstractProtocol<?> protocol;
    private final @Nullable AbstractEndpoint<?, ?> endpoint;
    private final SharedExecutor pool;
    private final StockExecutor stockExecutor;
    private volatile Settings copiedSettings = Settings.defaults();

    private ConnectorBinding(Connector connector, SharedExecutor pool, StockExecutor stockExecutor) {
        this.connector = connector;
        this.protocol = (AbstractProtocol<?>) connector.getProtocolHandler();
        this.endpoint = Endpoints.findEndpoint(protocol);
        this.pool = pool;
        this.stockExecutor = stockExecutor;
    }

    /** Runs a connector that has not started, and has no executor, on {@code pool}. */
    public static void bind(Connector connector, SharedExecutor pool, StockExecutor stockExecutor) {
        ConnectorBinding binding = new ConnectorBinding(connector, pool, stockExecutor);
        binding.attachFacade();
        binding.copyToEndpoint(pool.settings());
        connector.addLifecycleListener(binding::handleConnectorEvent);
        pool.addLifecycleListener(binding::handlePoolEvent);
    }

    /** Returns the thread attributes of a connector whose executor is absent or internal. */
    public static Settings readSettings(AbstractProtocol<?> protocol) {
        Settings settings = Settings.defaults()
                .with(Setting.MAX_THREADS, protocol.getMaxThreads())
                .with(Setting.MIN_SPARE_THREADS, readMinSpareThreads(protocol))
                .with(Setting.MAX_QUEUE_SIZE, protocol.getMaxQueueSize())
                .with(Setting.THREAD_PRIORITY, protocol.getThreadPriority());
        AbstractEndpoint<?, ?> endpoint = Endpoints.findEndpoint(protocol);
        return endpoint != null
                ? settings.with(Setting.MAX_IDLE_TIME, Duration.ofMillis(endpoint.getThreadsMaxIdleTime()))
                        .with(Setting.DAEMON, endpoint.getDaemon())
                : settings;
    }

    /** The getter returns at most {@code maxThreads}, but the configured value applies again when that is raised. */
    private static int readMinSpareThreads(AbstractProtocol<?> protocol) {
        return ScopedValue.where(COPYING, true).call(() -> {
            int maxThreads = protocol.getMaxThreads();
            protocol.setMaxThreads(MAX_MIN_SPARE_THREADS);
            int minSpareThreads = protocol.getMinSpareThreads();
            protocol.setMaxThreads(maxThreads);
            return minSpareThreads;
        });
    }

    private void handleConnectorEvent(LifecycleEvent event) {
        switch (event.getType()) {
            case Lifecycle.BEFORE_START_EVENT -> {
                // The application may have set an executor of its own since.
                Executor executor = protocol.getExecutor();
                if (executor == null || executor instanceof ExecutorFacade) {
                    prepareStart();
                }
            }
            case Lifecycle.AFTER_STOP_EVENT -> pool.terminateNow();
            default -> {}
        }
    }

    private void handlePoolEvent(LifecycleEvent event) {
        if (event.getType().equals(Lifecycle.AFTER_START_EVENT)) {
            SurgeExecutor executor = pool.surgeExecutor().orElseThrow();
            ExecutorControl.of(executor).addConfigurationListener(() -> copyToEndpoint(executor.settings()));
            copyToEndpoint(executor.settings());
        }
    }

    private void prepareStart() {
        copyFromEndpoint();
        if (pool.getState().isAvailable() && pool.surgeExecutor().isEmpty()) {
            try {
                pool.stop();
                pool.start();
            } catch (LifecycleException e) {
                throw new WebServerException(pool + " cannot restart", e);
            }
            attachFacade();
        } else if (protocol.getExecutor() == null) {
            attachFacade();
        }
    }

    private void attachFacade() {
        Executor facade = stockExecutor == StockExecutor.THREAD_POOL
                ? new ThreadPoolFacade(pool, this)
                : new VirtualThreadFacade(pool);
        protocol.setExecutor(facade);
        if (endpoint != null && stockExecutor != StockExecutor.EXTERNAL_VIRTUAL) {
            Endpoints.markExecutorInternal(endpoint);
        }
    }

    /** Stops the pool. Tomcat does this when the connector stops, after it has cleared the connector's executor. */
    void terminatePool() {
        pool.terminateNow();
        if (protocol.getExecutor() == null && connector.getState() == LifecycleState.STARTED) {
            // Only the protocol handler stopped. Its next start fires no event, and would create a stock pool.
            prepareStart();
        }
    }

    static boolean isCopying() {
        return COPYING.isBound();
    }

    <T> void setFromFacade(Setting<T> setting, T value) {
        if (!isCopying()) {
            pool.set(setting, value);
        }
    }

    private void copyToEndpoint(Settings settings) {
        AbstractEndpoint<?, ?> target = endpoint;
        if (target != null && stockExecutor == StockExecutor.THREAD_POOL) {
            ScopedValue.where(COPYING, true).run(() -> {
                target.setMaxThreads(settings.get(Setting.MAX_THREADS));
                target.setMinSpareThreads(settings.get(Setting.MIN_SPARE_THREADS));
                target.setMaxQueueSize(settings.get(Setting.MAX_QUEUE_SIZE));
                target.setThreadPriority(settings.get(Setting.THREAD_PRIORITY));
                target.setThreadsMaxIdleTime(
                        (int) settings.get(Setting.MAX_IDLE_TIME).toMillis());
                target.setDaemon(settings.get(Setting.DAEMON));
            });
            copiedSettings = settings;
        }
    }

    private void copyFromEndpoint() {
        if (endpoint != null && stockExecutor == StockExecutor.THREAD_POOL) {
            Settings current = readSettings(protocol);
            Settings copied = copiedSettings;
            for (Setting<?> setting : Setting.all()) {
                if (current.isGiven(setting) && !current.get(setting).equals(copied.get(setting))) {
                    pool.setProperty(setting.name(), current.format(setting));
                }
            }
        }
    }
}
