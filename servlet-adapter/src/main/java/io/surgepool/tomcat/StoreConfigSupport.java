package io.surgepool.tomcat;

import java.io.PrintWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.catalina.Valve;
import org.apache.juli.logging.LogFactory;
import org.apache.tomcat.util.security.Escape;

/**
 * Registers Surgepool with storeconfig, which rewrites server.xml from the running server. Otherwise it omits the
 * executors, since it matches them by exact class, and writes out the valve and listeners that Surgepool adds.
 *
 * <p>Storeconfig is an optional jar that embedded Tomcat lacks, so it is reached by reflection.
 */
final class StoreConfigSupport implements LifecycleListener {
    private static final String STORECONFIG = "org.apache.catalina.storeconfig.";
    private static final StoreConfigSupport INSTANCE = new StoreConfigSupport();

    private StoreConfigSupport() {}

    /** Call while the server starts. Storeconfig makes a new registry after each start, so this listens after it. */
    static void attachTo(Server server) {
        if (findStoreListener(server).isPresent()) {
            server.removeLifecycleListener(INSTANCE);
            server.addLifecycleListener(INSTANCE);
        }
    }

    private static Optional<LifecycleListener> findStoreListener(Server server) {
        return Arrays.stream(server.findLifecycleListeners())
                .filter(each -> each.getClass().getName().equals(STORECONFIG + "StoreConfigLifecycleListener"))
                .findFirst();
    }

    @Override
    public void lifecycleEvent(LifecycleEvent event) {
        if (event.getType().equals(Lifecycle.AFTER_START_EVENT) && event.getLifecycle() instanceof Server server) {
            try {
                Object storeConfig = invokeMethod(findStoreListener(server).orElseThrow(), "getStoreConfig");
                registerDescriptions(invokeMethod(storeConfig, "getRegistry"), server);
            } catch (ReflectiveOperationException | RuntimeException failure) {
                LogFactory.getLog(SharedExecutor.class)
                        .warn("Saving server.xml through storeconfig would lose Surgepool's executors", failure);
            }
        }
    }

    private static void registerDescriptions(Object registry, Server server) throws ReflectiveOperationException {
        Object listeners = findDescription(registry, LifecycleListener.class);
        for (Object description : List.of(listeners, findDescription(registry, Valve.class))) {
            invokeMethod(
                    description, "setStoreFactory", wrapStoreFactory(invokeMethod(description, "getStoreFactory")));
        }
        Object factory = invokeMethod(listeners, "getStoreFactory");
        registerDescription(registry, SharedExecutor.class, factory);
        registerDescription(registry, Partition.class, factory);
        // Storeconfig logs an error for a class that it cannot load by name, such as a lambda's.
        for (Service service : server.findServices()) {
            for (LifecycleListener listener : service.findLifecycleListeners()) {
                if (isInternal(listener)) {
                    registerDescription(registry, listener.getClass(), factory);
                }
            }
        }
    }

    private static Object findDescription(Object registry, Class<?> type) throws ReflectiveOperationException {
        return registry.getClass().getMethod("findDescription", Class.class).invoke(registry, type);
    }

    private static void registerDescription(Object registry, Class<?> type, Object factory)
            throws ReflectiveOperationException {
        Object description = loadStoreConfigType("StoreDescription", factory)
                .getConstructor()
                .newInstance();
        invokeMethod(description, "setTagClass", type.getName());
        invokeMethod(description, "setStoreFactory", factory);
        invokeMethod(registry, "registerDescription", description);
    }

    /** Wraps an IStoreFactory, so that it writes Surgepool's executors and skips its internal components. */
    private static Object wrapStoreFactory(Object factory) throws ClassNotFoundException {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("store")) {
                if (arguments[2] instanceof ManagedExecutor executor) {
                    ((PrintWriter) arguments[0]).println(" ".repeat((int) arguments[1] + 2) + formatElement(executor));
                    return null;
                }
                if (isInternal(arguments[2])) {
                    return null;
                }
            }
            try {
                return method.invoke(factory, arguments);
            } catch (InvocationTargetException failure) {
                throw failure.getTargetException();
            }
        };
        Class<?> type = loadStoreConfigType("IStoreFactory", factory);
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static boolean isInternal(Object element) {
        return element.getClass().getPackageName().startsWith(Surgepool.class.getPackageName())
                && !(element instanceof SurgeListener);
    }

    private static String formatElement(ManagedExecutor executor) {
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put("className", executor.getClass().getName());
        attributes.put("name", executor.getName());
        if (executor instanceof Partition partition) {
            attributes.put("pool", partition.getPool());
        }
        attributes.putAll(executor.givenSettings().toText());
        StringBuilder element = new StringBuilder("<Executor");
        attributes.forEach((name, value) -> element.append(" " + name + "=\"" + Escape.xml(value) + "\""));
        return element.append("/>").toString();
    }

    private static Class<?> loadStoreConfigType(String simpleName, Object sibling) throws ClassNotFoundException {
        return Class.forName(STORECONFIG + simpleName, true, sibling.getClass().getClassLoader());
    }

    private static Object invokeMethod(Object target, String name, Object... arguments)
            throws ReflectiveOperationException {
        for (Method method : target.getClass().getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(target.getClass().getName() + "." + name);
    }
}
