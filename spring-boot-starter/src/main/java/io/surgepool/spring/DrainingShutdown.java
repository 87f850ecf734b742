package io.surgepool.spring;

import io.surgepool.spring.TomcatPools.EmbeddedServer;
import io.surgepool.tomcat.SurgeListener;
import io.surgepool.tomcat.Surgepool;
import java.util.Arrays;
import java.util.List;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.SmartLifecycle;

/**
 * Boot's graceful shutdown with the drain before it. Boot begins by pausing the connectors, which closes queued
 * requests unanswered.
 *
 * <p>This replaces Boot's lifecycle bean, and is not a phase of its own, so that both steps share one timeout. With two
 * phases, one endless request would double the duration of a shutdown.
 *
 * <p>It is running, then stopped, and may start again. The drain runs on {@code drainThread}, which has exited before
 * Boot stops the connectors.
 */
final class DrainingShutdown implements SmartLifecycle {
    private static final String BOOT_SHUTDOWN_BEAN = "webServerGracefulShutdown";
    private static final String BOOT_STOP_BEAN = "webServerStartStop";

    private final EmbeddedServer server;
    private final SmartLifecycle bootShutdown;
    private volatile @Nullable Thread drainThread;
    private volatile boolean running;

    private DrainingShutdown(EmbeddedServer server, SmartLifecycle bootShutdown) {
        this.server = server;
        this.bootShutdown = bootShutdown;
    }

    static void install(EmbeddedServer server, DefaultSingletonBeanRegistry beans) {
        if (beans.getSingleton(BOOT_SHUTDOWN_BEAN) instanceof SmartLifecycle bootShutdown
                && beans.getSingleton(BOOT_STOP_BEAN) instanceof SmartLifecycle bootStop) {
            DrainingShutdown shutdown = new DrainingShutdown(server, bootShutdown);
            beans.destroySingleton(BOOT_SHUTDOWN_BEAN);
            beans.registerSingleton(BOOT_SHUTDOWN_BEAN, shutdown);
            beans.registerSingleton("surgepoolDrainCutOff", shutdown.new CutOff(bootStop.getPhase() + 1));
        } else {
            LogFactory.getLog(DrainingShutdown.class)
                    .warn("Surgepool will not drain at shutdown, because Boot's beans " + BOOT_SHUTDOWN_BEAN + " and "
                            + BOOT_STOP_BEAN + " were not both found");
        }
    }

    @Override
    public void start() {
        bootShutdown.start();
        running = true;
    }

    @Override
    public void stop(Runnable callback) {
        running = false;
        drainThread = Thread.ofPlatform().name("surgepool-drain").start(() -> drainThenPause(callback));
    }

    private void drainThenPause(Runnable callback) {
        Service service = server.service();
        boolean idle = false;
        try {
            List<Connector> otherConnectors = Arrays.stream(service.findConnectors())
                    .filter(connector -> Surgepool.findExecutor(connector) == null)
                    .toList();
            // As Boot would do now, so that their last requests get the whole timeout.
            for (Connector connector : otherConnectors) {
                connector.pause();
                connector.getProtocolHandler().closeServerSocketGraceful();
            }
            idle = SurgeListener.drain(service) && otherConnectors.isEmpty();
        } finally {
            if (Thread.interrupted()) {
                callback.run();
            } else if (idle
                    && server.application() instanceof StandardContext context
                    && context.getInProgressAsyncCount() > 0) {
                // Tomcat still counts async requests whose clients have disconnected. Both waits would time out.
                context.setUnloadDelay(0);
                callback.run();
            } else {
                bootShutdown.stop(callback);
            }
        }
    }

    @Override
    public void stop() {
        stop(() -> {});
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return bootShutdown.getPhase();
    }

    /** Overrides a method of Spring 7, as Boot 4's own bean does: a paused test context keeps its server. */
    public boolean isPauseable() {
        return false;
    }

    /** Ends a drain that has outlasted Spring's timeout, while it can still count and log what is cut off. */
    private final class CutOff implements SmartLifecycle {
        private final int phase;
        private volatile boolean started;

        CutOff(int phase) {
            this.phase = phase;
        }

        @Override
        public void start() {
            started = true;
        }

        @Override
        public void stop() {
            started = false;
            Thread thread = drainThread;
            if (thread != null) {
                thread.interrupt();
                try {
                    thread.join();
                } catch (InterruptedException _) {
                    Thread.currentThread().interrupt();
                }
            }
        }

        @Override
        public boolean isRunning() {
            return started;
        }

        @Override
        public int getPhase() {
            return phase;
        }
    }
}
