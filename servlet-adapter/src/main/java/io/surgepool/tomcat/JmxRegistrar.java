package io.surgepool.tomcat;

import java.util.Arrays;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Service;
import org.apache.tomcat.util.modeler.Registry;
import org.jspecify.annotations.Nullable;

/** Registers executors with, and finds Services in, Tomcat's MBean server. */
final class JmxRegistrar {
    private JmxRegistrar() {}

    /** Registers an {@link ExecutorBean} under the stock name. Tomcat's own code unregisters it. */
    static void register(ManagedExecutor executor) throws LifecycleException {
        String name = executor.getName();
        String value = name.matches("[^,=:\"*?]*") ? name : ObjectName.quote(name);
        try {
            ObjectName objectName = new ObjectName(executor.getDomain() + ":type=Executor,name=" + value);
            MBeanServer server = getMBeanServer();
            if (server.isRegistered(objectName)) {
                server.unregisterMBean(objectName);
            }
            server.registerMBean(new ExecutorBean(executor), objectName);
            executor.preRegister(server, objectName);
        } catch (Exception e) {
            throw new LifecycleException(executor + " cannot register with JMX", e);
        }
    }

    /** Finds the Service that is initialising the executor. Tomcat passes no reference, but has just registered it. */
    static @Nullable Service findService(ManagedExecutor executor) {
        try {
            ObjectName name = new ObjectName(executor.getDomain() + ":type=Service");
            return getMBeanServer().getAttribute(name, "managedResource") instanceof Service service
                            && Arrays.asList(service.findExecutors()).contains(executor)
                    ? service
                    : null;
        } catch (JMException _) {
            return null;
        }
    }

    private static MBeanServer getMBeanServer() {
        return Registry.getRegistry(null, null).getMBeanServer();
    }
}
