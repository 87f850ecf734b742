package io.surgepool.spring;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.spring.internal.ConnectorBinding;
import io.surgepool.spring.internal.ConnectorBinding.StockExecutor;
import io.surgepool.tomcat.internal.coyote.Endpoints;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.management.ObjectName;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.net.AbstractEndpoint;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;

/**
 * Computes the settings of the pool that replaces a connector's own. They are read from the connector, where Boot and
 * the application's customizers have set them, and {@code surgepool.*} overrides them.
 */
final class ConnectorSettings {
    private static final Log LOG = LogFactory.getLog(ConnectorSettings.class);

    static final String SHUTDOWN_TIMEOUT_PROPERTY = "spring.lifecycle.timeout-per-shutdown-phase";
    static final String VIRTUAL_THREADS_PROPERTY = "spring.threads.virtual.enabled";

    /** The sizes that Boot has a property for. Under either name they apply to the main connector only. */
    static final Map<Setting<Integer>, String> SIZE_PROPERTIES = Map.of(
            Setting.MAX_THREADS, "server.tomcat.threads.max",
            Setting.MIN_SPARE_THREADS, "server.tomcat.threads.min-spare",
            Setting.MAX_QUEUE_SIZE, "server.tomcat.threads.max-queue-capacity");

    private static final String BOOT_VIRTUAL_PREFIX = "tomcat-handler-";
    private static final Duration DEFAULT_SHUTDOWN_TIMEOUT = Duration.ofSeconds(30);
    private static final long MAX_DRAIN_MILLIS = Duration.ofDays(24).toMillis();

    private final SurgepoolProperties properties;
    private final Settings overrides;

    ConnectorSettings(SurgepoolProperties properties) {
        this.properties = properties;
        this.overrides = properties.readSettings();
    }

    /** Returns the executor that the pool must resemble, or nothing if the application has set its own. */
    Optional<StockExecutor> findStockExecutor(AbstractProtocol<?> protocol, boolean main) {
        Executor executor = protocol.getExecutor();
        StockExecutor stock;
        if (executor == null) {
            AbstractEndpoint<?, ?> endpoint = Endpoints.findEndpoint(protocol);
            stock = endpoint != null && endpoint.getUseVirtualThreads()
                    ? StockExecutor.INTERNAL_VIRTUAL
                    : StockExecutor.THREAD_POOL;
        } else if (main
                && executor instanceof VirtualThreadExecutor
                && properties.find(VIRTUAL_THREADS_PROPERTY, Boolean.class).orElse(false)) {
            stock = StockExecutor.EXTERNAL_VIRTUAL;
        } else {
            return Optional.empty();
        }
        boolean platformThreadsForced =
                overrides.isGiven(Setting.VIRTUAL_THREADS) && !overrides.get(Setting.VIRTUAL_THREADS);
        return Optional.of(platformThreadsForced ? StockExecutor.THREAD_POOL : stock);
    }

    /** The protocol must have no executor, since its getters return -1 with one. */
    Settings computeForMain(AbstractProtocol<?> protocol, StockExecutor stock) {
        SIZE_PROPERTIES.forEach(this::warnIfOverridden);
        return readInherited(protocol, stock).with(overrides);
    }

    Settings computeForAdditional(AbstractProtocol<?> protocol, StockExecutor stock, String poolName) {
        Settings inherited = readInherited(protocol, stock);
        Settings settings = inherited.with(overrides);
        for (Setting<Integer> size : SIZE_PROPERTIES.keySet()) {
            settings = settings.with(size, inherited.get(size));
        }
        return overrides.isGiven(Setting.NAME_PREFIX)
                ? settings.with(Setting.NAME_PREFIX, overrides.get(Setting.NAME_PREFIX) + poolName + "-")
                : settings;
    }

    private Settings readInherited(AbstractProtocol<?> protocol, StockExecutor stock) {
        String connectorName = ObjectName.unquote(protocol.getName());
        // With virtual threads Tomcat ignores every thread attribute.
        Settings virtual =
                Settings.defaults().with(Setting.VIRTUAL_THREADS, true).with(Setting.MAX_THREADS, Integer.MAX_VALUE);
        Settings settings = switch (stock) {
            case THREAD_POOL ->
                ConnectorBinding.readSettings(protocol).with(Setting.NAME_PREFIX, connectorName + "-exec-");
            case INTERNAL_VIRTUAL -> virtual.with(Setting.NAME_PREFIX, connectorName + "-virt-");
            case EXTERNAL_VIRTUAL -> virtual.with(Setting.NAME_PREFIX, BOOT_VIRTUAL_PREFIX);
        };
        Duration timeout =
                properties.find(SHUTDOWN_TIMEOUT_PROPERTY, Duration.class).orElse(DEFAULT_SHUTDOWN_TIMEOUT);
        return settings.with(
                Setting.DRAIN_TIMEOUT, Duration.ofMillis(Math.clamp(timeout.toMillis(), 0, MAX_DRAIN_MILLIS)));
    }

    private void warnIfOverridden(Setting<Integer> size, String bootProperty) {
        properties
                .find(bootProperty, Integer.class)
                .filter(bootValue -> overrides.isGiven(size) && !bootValue.equals(overrides.get(size)))
                .ifPresent(bootValue -> LOG.warn(SurgepoolProperties.getPropertyName(size) + "="
                        + overrides.format(size) + " overrides " + bootProperty + "=" + bootValue));
    }
}
