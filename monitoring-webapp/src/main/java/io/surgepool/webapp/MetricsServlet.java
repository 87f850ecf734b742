package io.surgepool.webapp;

import io.micrometer.core.instrument.Tag;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.surgepool.config.Setting.Scope;
import io.surgepool.micrometer.SurgeMetrics;
import io.surgepool.tomcat.ManagedExecutor;
import io.surgepool.tomcat.Partition;
import io.surgepool.tomcat.Surgepool;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Service;

/**
 * Serves the meters of every pool and partition of the Server in Prometheus's text format. The executors outlive this
 * application, so {@link #destroy} removes every listener that would keep its class loader reachable.
 */
public final class MetricsServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;

    private record Binding(ManagedExecutor executor, SurgeMetrics metrics, LifecycleListener listener) {}

    private final transient PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final transient List<Binding> bindings = new ArrayList<>();

    @Override
    public void init() {
        Service[] services =
                Services.findService(getServletContext()).getServer().findServices();
        for (Service service : services) {
            // Executor names are unique only within a Service.
            Tag[] tags = services.length > 1 ? new Tag[] {Tag.of("tomcat.service", service.getName())} : new Tag[0];
            Surgepool.executorsOf(service).forEach(executor -> bindExecutor(executor, tags));
        }
        if (bindings.isEmpty()) {
            log("There are no metrics, because server.xml declares no io.surgepool.tomcat.SharedExecutor");
        }
    }

    private void bindExecutor(ManagedExecutor executor, Tag[] tags) {
        Scope scope = executor instanceof Partition ? Scope.PARTITION : Scope.POOL;
        SurgeMetrics metrics = new SurgeMetrics(executor.getName(), scope, executor::surgeExecutor, tags);
        Binding binding = new Binding(executor, metrics, _ -> metrics.refresh());
        bindings.add(binding);
        executor.addLifecycleListener(binding.listener);
        metrics.bindTo(registry);
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        bindings.forEach(binding -> binding.metrics.refresh());
        response.setContentType("text/plain;version=0.0.4;charset=UTF-8");
        response.setHeader("X-Content-Type-Options", "nosniff");
        registry.scrape(response.getOutputStream());
    }

    @Override
    public void destroy() {
        for (Binding binding : bindings) {
            binding.executor.removeLifecycleListener(binding.listener);
            binding.metrics.close();
        }
        registry.close();
    }
}
