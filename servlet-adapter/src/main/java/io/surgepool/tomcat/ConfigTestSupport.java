package io.surgepool.tomcat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.catalina.Container;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.catalina.startup.Catalina;
import org.apache.juli.logging.LogFactory;

/**
 * Makes {@code catalina.sh configtest} fail when the start would. That command only initialises the Server, ignores
 * exceptions from that, and exits with 1 if Catalina has no Server. So this opens and closes the executors after the
 * initialisation, and on a failure removes the Server.
 */
final class ConfigTestSupport implements LifecycleListener {
    private static final ConfigTestSupport INSTANCE = new ConfigTestSupport();

    private ConfigTestSupport() {}

    /** Call while {@code server} is being initialised. */
    static void attachTo(Server server) {
        if (isConfigTest(server)) {
            server.removeLifecycleListener(INSTANCE);
            server.addLifecycleListener(INSTANCE);
        }
    }

    // The start commands set await before they load server.xml.
    private static boolean isConfigTest(Server server) {
        Catalina catalina = server.getCatalina();
        return catalina != null && !catalina.isAwait();
    }

    /** Reports a failure of a Service or container, whose initialisation it is about to abort. */
    static void reportFailure(Lifecycle component, RuntimeException failure) {
        Service service = switch (component) {
            case Service itself -> itself;
            case Container container -> Container.getService(container);
            default -> null;
        };
        Server server = service == null ? null : service.getServer();
        if (server != null && isConfigTest(server)) {
            rejectServer(server, failure);
        }
    }

    @Override
    public void lifecycleEvent(LifecycleEvent event) {
        if (event.getType().equals(Lifecycle.AFTER_INIT_EVENT) && event.getLifecycle() instanceof Server server) {
            server.removeLifecycleListener(this);
            try {
                for (Service service : server.findServices()) {
                    testService(service, hasSurgeListener(server));
                }
            } catch (IllegalArgumentException failure) {
                rejectServer(server, failure);
            }
        }
    }

    private static void testService(Service service, boolean hasListener) {
        // Tomcat initialises a Host only at the start.
        if (Stream.ofNullable(service.getContainer())
                .flatMap(engine -> Arrays.stream(engine.findChildren()))
                .anyMatch(ConfigTestSupport::hasSurgeListener)) {
            throw new IllegalArgumentException(SurgeListener.MISPLACED_MESSAGE);
        }
        List<ManagedExecutor> executors = Surgepool.executorsOf(service);
        if (hasListener) {
            executors.forEach(executor -> executor.attachListener(service));
        }
        try {
            executors.forEach(ManagedExecutor::open);
        } finally {
            executors.forEach(ManagedExecutor::closeRuntime);
        }
    }

    private static boolean hasSurgeListener(Lifecycle component) {
        return Arrays.stream(component.findLifecycleListeners()).anyMatch(SurgeListener.class::isInstance);
    }

    private static void rejectServer(Server server, RuntimeException failure) {
        LogFactory.getLog(SharedExecutor.class).error(failure.getMessage());
        server.getCatalina().setServer(null);
    }
}
