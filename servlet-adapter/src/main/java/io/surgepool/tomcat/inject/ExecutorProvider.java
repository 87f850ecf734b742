package io.surgepool.tomcat.inject;

import jakarta.inject.Provider;
import java.io.Serial;
import java.io.Serializable;
import java.util.concurrent.ExecutorService;

/**
 * A pool or partition of server.xml, for an application without CDI. The WAR needs the adapter and
 * {@code jakarta.inject-api} among its libraries.
 */
public final class ExecutorProvider implements Provider<ExecutorService>, Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial") // Always an ApplicationExecutor.
    private final ExecutorService executor;

    /**
     * Finds the executor at once, so that a wrong name fails while the application starts. Call this on one of the
     * application's threads; {@link #get} then works on any.
     *
     * @throws IllegalArgumentException if there is no such executor; the message lists the known names
     */
    public ExecutorProvider(String name) {
        executor = ExecutorDirectory.current().get(name);
    }

    @Override
    public ExecutorService get() {
        return executor;
    }
}
