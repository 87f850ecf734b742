package io.surgepool.tomcat;

import io.surgepool.config.Settings;
import java.util.Arrays;
import java.util.List;
import org.apache.catalina.LifecycleState;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.jspecify.annotations.Nullable;

/** Puts an embedded Tomcat on Surgepool, and finds the pools of any Tomcat. */
public final class Surgepool {
    private Surgepool() {}

    /** Runs the connectors of a Tomcat that is not yet started on a pool with default settings. */
    public static SharedExecutor install(Tomcat tomcat) {
        return install(tomcat, Settings.defaults());
    }

    /**
     * Runs the connectors of a Tomcat that is not yet started on one pool, named {@code web}, and adds the
     * {@link SurgeListener}. Connectors that already have an executor keep it.
     */
    public static SharedExecutor install(Tomcat tomcat, Settings settings) {
        SharedExecutor executor = new SharedExecutor();
        executor.setName("web");
        executor.update(defaults -> settings);
        install(tomcat.getService(), executor);
        // Connectors may be added, or made by getConnector(), any time before the start.
        tomcat.getServer().addLifecycleListener(event -> {
            if (List.of(Server.BEFORE_INIT_EVENT, Server.BEFORE_START_EVENT).contains(event.getType())) {
                for (Connector connector : tomcat.getService().findConnectors()) {
                    if (connector.getProtocolHandler().getExecutor() == null) {
                        connector.getProtocolHandler().setExecutor(executor);
                    }
                }
            }
        });
        return executor;
    }

    /**
     * Adds a pool or a partition to a Service that is not yet initialised, and the {@link SurgeListener} to its Server.
     * The caller chooses the connectors, with {@code getProtocolHandler().setExecutor}.
     */
    public static void install(Service service, ManagedExecutor executor) {
        if (service.getState() != LifecycleState.NEW) {
            throw new IllegalStateException("Install Surgepool before Tomcat is initialised or started");
        }
        Server server = service.getServer();
        if (Arrays.stream(server.findLifecycleListeners()).noneMatch(SurgeListener.class::isInstance)) {
            server.addLifecycleListener(new SurgeListener());
        }
        service.addExecutor(executor);
    }

    /** Returns the pool or partition that a connector runs on, or null if it has another executor. */
    public static @Nullable ManagedExecutor findExecutor(Connector connector) {
        return switch (connector.getProtocolHandler().getExecutor()) {
            case ManagedExecutor executor -> executor;
            case ExecutorFacade facade -> facade.getDelegate();
            case null, default -> null;
        };
    }

    /** Returns the pools and partitions of a Service, in the order of their declaration. */
    public static List<ManagedExecutor> executorsOf(Service service) {
        return Arrays.stream(service.findExecutors())
                .filter(ManagedExecutor.class::isInstance)
                .map(ManagedExecutor.class::cast)
                .toList();
    }
}
