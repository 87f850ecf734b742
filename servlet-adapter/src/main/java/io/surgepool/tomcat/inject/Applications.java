package io.surgepool.tomcat.inject;

import io.surgepool.tomcat.ManagedExecutor;
import io.surgepool.tomcat.Surgepool;
import io.surgepool.tomcat.internal.support.Containers;
import io.surgepool.tomcat.internal.support.ServiceRegistry;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Loader;
import org.jspecify.annotations.Nullable;

/**
 * The server's record of which application has been given which executors. A WAR's copy of {@link ExecutorDirectory}
 * calls the two lookups by reflection, so their signatures must stay as they are.
 */
public final class Applications {
    /** Keyed by class loader, since a reload keeps the Context. An entry is removed when its application stops. */
    private static final Map<ClassLoader, ApplicationBinding> BINDINGS = new ConcurrentHashMap<>();

    private Applications() {}

    /** Returns the application that has this class loader, or the nearest of its parents. */
    public static Optional<Context> findContext(@Nullable ClassLoader loader) {
        List<Context> contexts = ServiceRegistry.getServices().stream()
                .flatMap(Containers::findContexts)
                .toList();
        return Stream.iterate(loader, Objects::nonNull, ClassLoader::getParent)
                .flatMap(each -> contexts.stream().filter(context -> getClassLoader(context) == each))
                .findFirst();
    }

    /**
     * Returns what the application may use, by name: one executor for each pool and partition of its Service. They close
     * when it stops.
     *
     * @throws IllegalStateException if the application is neither starting nor started
     */
    public static Map<String, ExecutorService> executorsOf(Context context) {
        ClassLoader loader = getClassLoader(context);
        if (loader == null) {
            throw createNotRunningException(context);
        }
        ApplicationBinding binding =
                BINDINGS.computeIfAbsent(loader, absent -> new ApplicationBinding(context, absent).registerListener());
        Map<String, ExecutorService> executors = new LinkedHashMap<>();
        for (ManagedExecutor shared : Surgepool.executorsOf(Container.getService(context))) {
            executors.put(shared.getName(), binding.getExecutor(shared));
        }
        // Checked last, so that a stop either has seen these executors or is seen here.
        if (binding.closed || !binding.namingResources.getState().isAvailable()) {
            binding.close();
            throw createNotRunningException(context);
        }
        return Collections.unmodifiableMap(executors);
    }

    private static IllegalStateException createNotRunningException(Context context) {
        return new IllegalStateException(context + " is not running");
    }

    private static @Nullable ClassLoader getClassLoader(Context context) {
        Loader loader = context.getLoader();
        return loader == null ? null : loader.getClassLoader();
    }

    /** One application's executors, from its first lookup until it stops. */
    private static final class ApplicationBinding implements LifecycleListener {
        private final Map<ManagedExecutor, ApplicationExecutor> executors = new ConcurrentHashMap<>();
        private final ClassLoader loader;
        private final Lifecycle namingResources;
        private volatile boolean closed;

        ApplicationBinding(Context context, ClassLoader loader) {
            this.loader = loader;
            // The naming resources stop after the application's own listeners and before its data sources close.
            // Also, storeconfig would write a listener of the Context itself into context.xml.
            this.namingResources = context.getNamingResources();
        }

        ApplicationBinding registerListener() {
            namingResources.addLifecycleListener(this);
            return this;
        }

        ExecutorService getExecutor(ManagedExecutor shared) {
            return executors.computeIfAbsent(shared, absent -> new ApplicationExecutor(absent, loader));
        }

        @Override
        public void lifecycleEvent(LifecycleEvent event) {
            if (event.getType().equals(Lifecycle.BEFORE_STOP_EVENT)) {
                close();
            }
        }

        void close() {
            closed = true;
            namingResources.removeLifecycleListener(this);
            BINDINGS.remove(loader, this);
            executors.values().forEach(ApplicationExecutor::detach);
        }
    }
}
