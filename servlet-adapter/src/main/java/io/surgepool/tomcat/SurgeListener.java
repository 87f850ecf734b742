package io.surgepool.tomcat;

import io.surgepool.tomcat.internal.request.AdmissionAdapter;
import io.surgepool.tomcat.internal.request.AdmissionValve;
import io.surgepool.tomcat.internal.runtime.ExecutorRuntime;
import io.surgepool.tomcat.internal.shutdown.Drain;
import io.surgepool.tomcat.internal.shutdown.PoolDrain;
import io.surgepool.tomcat.internal.support.ServiceRegistry;
import java.beans.PropertyChangeListener;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.catalina.Engine;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardService;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;

/**
 * Adds what an executor cannot do alone: request admission, partitions and the drain. It goes under
 * {@code <Server>}.
 *
 * <pre>{@code
 * <Listener className="io.surgepool.tomcat.SurgeListener"/>
 * }</pre>
 */
public final class SurgeListener implements LifecycleListener {
    static final String MISPLACED_MESSAGE = "The SurgeListener belongs directly under <Server>";

    private static final Log LOG = LogFactory.getLog(SurgeListener.class);

    private static final PropertyChangeListener CONNECTOR_LISTENER = event -> {
        if (event.getNewValue() instanceof Connector connector) {
            installAdapter(connector);
        }
    };

    private final LifecycleListener serviceListener = SurgeListener::handleServiceEvent;

    @Override
    public void lifecycleEvent(LifecycleEvent event) {
        if (!(event.getLifecycle() instanceof Server server)) {
            var failure = new IllegalArgumentException(MISPLACED_MESSAGE);
            ConfigTestSupport.reportFailure(event.getLifecycle(), failure);
            throw failure;
        }
        switch (event.getType()) {
            case Lifecycle.BEFORE_START_EVENT -> {
                for (Service service : server.findServices()) {
                    service.removeLifecycleListener(serviceListener);
                    service.addLifecycleListener(serviceListener);
                }
            }
            case Lifecycle.BEFORE_STOP_EVENT -> {
                awaitShutdownDelay(server.findServices());
                drain(server.findServices());
            }
            default -> {}
        }
    }

    private static void handleServiceEvent(LifecycleEvent event) {
        Service service = (Service) event.getLifecycle();
        switch (event.getType()) {
            case Lifecycle.BEFORE_START_EVENT -> prepareService(service);
            case Lifecycle.BEFORE_STOP_EVENT -> drain(service);
            // Tomcat does not stop an executor that a failed start never reached.
            case Lifecycle.AFTER_STOP_EVENT -> Surgepool.executorsOf(service).forEach(ManagedExecutor::closeRuntime);
            default -> {}
        }
    }

    private static void prepareService(Service service) {
        List<ManagedExecutor> executors = Surgepool.executorsOf(service);
        executors.forEach(executor -> executor.attachListener(service));
        // Tomcat starts applications before executors, and applications may submit work as they start.
        openAllOrNone(executors);
        ServiceRegistry.register(service);
        if (!executors.isEmpty()) {
            installAdmission(service);
        }
        for (Connector connector : service.findConnectors()) {
            logExecutor(connector);
        }
    }

    private static void installAdmission(Service service) {
        Engine engine = service.getContainer();
        if (engine != null
                && Arrays.stream(engine.getPipeline().getValves()).noneMatch(AdmissionValve.class::isInstance)) {
            engine.getPipeline().addValve(new AdmissionValve());
        }
        Arrays.stream(service.findConnectors()).forEach(SurgeListener::installAdapter);
        if (service instanceof StandardService standard) {
            standard.removePropertyChangeListener(CONNECTOR_LISTENER);
            standard.addPropertyChangeListener(CONNECTOR_LISTENER);
        }
    }

    private static void installAdapter(Connector connector) {
        AdmissionAdapter.install(connector, () -> {
            ManagedExecutor executor = Surgepool.findExecutor(connector);
            return executor == null ? null : executor.getAdmission();
        });
    }

    // Before 10.1.32 Tomcat cannot stop a Service that failed this early, so nobody else would end the threads.
    private static void openAllOrNone(List<ManagedExecutor> executors) {
        try {
            executors.forEach(ManagedExecutor::open);
        } catch (RuntimeException failure) {
            executors.forEach(ManagedExecutor::closeRuntime);
            throw failure;
        }
    }

    private static void logExecutor(Connector connector) {
        Object executor = connector.getProtocolHandler().getExecutor();
        ManagedExecutor managed = Surgepool.findExecutor(connector);
        if (managed != null) {
            LOG.info(connector + " runs on Surgepool " + managed);
        } else if (executor == null) {
            LOG.warn(connector + " runs on a private pool, not on Surgepool: its executor attribute is missing, is"
                    + " misspelt, or names an Executor that is declared after it");
        } else {
            LOG.info(connector + " runs on " + executor.getClass().getName() + ", not on Surgepool");
        }
    }

    /**
     * Closes the ports, and waits up to {@code drainTimeout} for the requests that were received. The listener does
     * this when Tomcat stops. Call it earlier where something else pauses the connectors first, since a paused
     * connector closes queued requests unanswered. To serve again, restart the connectors and the executors.
     *
     * @return whether no request or task is left
     */
    public static boolean drain(Service... services) {
        return Drain.run(createDrains(services));
    }

    /** Keeps serving for {@code shutdownDelay}. The listener does this before the drain when the Server stops. */
    public static void awaitShutdownDelay(Service... services) {
        Drain.awaitShutdownDelay(createDrains(services));
    }

    private static List<PoolDrain> createDrains(Service... services) {
        List<PoolDrain> drains = new ArrayList<>();
        for (Service service : services) {
            for (ManagedExecutor executor : Surgepool.executorsOf(service)) {
                ExecutorRuntime runtime = executor.getRuntime();
                if (runtime != null && executor instanceof SharedExecutor pool) {
                    drains.add(new PoolDrain(
                            runtime,
                            Stream.concat(Stream.of(pool), pool.getPartitions().stream())
                                    .map(ManagedExecutor::getRuntime)
                                    .filter(Objects::nonNull)
                                    .toList()));
                }
            }
        }
        return drains;
    }
}
