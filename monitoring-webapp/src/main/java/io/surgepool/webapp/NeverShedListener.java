package io.surgepool.webapp;

import io.surgepool.tomcat.Surgepool;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.List;
import java.util.stream.Stream;

/** Treats this application's paths as {@code neverShed} while it is deployed, so that it answers on a full pool. */
public final class NeverShedListener implements ServletContextListener {
    private List<Runnable> removeActions = List.of();

    @Override
    public void contextInitialized(ServletContextEvent event) {
        String contextPath = event.getServletContext().getContextPath();
        // No wildcard: in the root context it would match the paths of every other application.
        List<String> paths = Stream.of(contextPath, contextPath + "/", contextPath + "/metrics")
                .filter(path -> !path.isEmpty())
                .toList();
        removeActions = Surgepool.executorsOf(Services.findService(event.getServletContext())).stream()
                .map(executor -> executor.addNeverShedPaths(paths))
                .toList();
    }

    @Override
    public void contextDestroyed(ServletContextEvent event) {
        removeActions.forEach(Runnable::run);
    }
}
