package io.surgepool.tomcat.internal.support;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.catalina.Service;

/** The Services of this JVM that have a {@code SurgeListener}. They are held weakly. */
public final class ServiceRegistry {
    private static final Set<Service> SERVICES = Collections.newSetFromMap(new WeakHashMap<>());

    private ServiceRegistry() {}

    /** Lets the applications of {@code service} find its executors. */
    public static synchronized void register(Service service) {
        SERVICES.add(service);
    }

    public static synchronized List<Service> getServices() {
        return List.copyOf(SERVICES);
    }
}
