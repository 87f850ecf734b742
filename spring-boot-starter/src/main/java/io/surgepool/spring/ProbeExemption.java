package io.surgepool.spring;

import io.surgepool.tomcat.SharedExecutor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.catalina.Context;
import org.apache.catalina.Wrapper;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.core.env.Environment;

/**
 * Treats the Actuator's probes, its Prometheus scrape and Surgepool's endpoint as {@code neverShed}, before the connectors start. A separate management port needs
 * nothing: it is another Tomcat, which keeps Tomcat's own pool.
 */
final class ProbeExemption implements SmartInitializingSingleton {
    private static final Log LOG = LogFactory.getLog(ProbeExemption.class);
    private static final EndpointId HEALTH = EndpointId.of("health");
    private static final EndpointId PROMETHEUS = EndpointId.of("prometheus");
    private static final EndpointId SURGEPOOL = EndpointId.of("surgepool");
    private static final String MVC_SERVLET_NAME = "dispatcherServlet";
    private static final String JERSEY_SERVLET_CLASS = "org.glassfish.jersey.servlet.ServletContainer";

    private final TomcatPools pools;
    private final ObjectProvider<PathMappedEndpoints> endpoints;
    private final Environment environment;

    ProbeExemption(TomcatPools pools, ObjectProvider<PathMappedEndpoints> endpoints, Environment environment) {
        this.pools = pools;
        this.endpoints = endpoints;
        this.environment = environment;
    }

    @Override
    public void afterSingletonsInstantiated() {
        pools.findServer()
                .ifPresent(server ->
                        endpoints.ifAvailable(mapped -> exemptPaths(server.application(), findPaths(mapped))));
    }

    private List<String> findPaths(PathMappedEndpoints mapped) {
        List<String> paths = new ArrayList<>(mapped.getAdditionalPaths(WebServerNamespace.SERVER, HEALTH));
        if (ManagementPortType.get(environment) == ManagementPortType.SAME) {
            Optional.ofNullable(mapped.getPath(HEALTH))
                    .ifPresent(path -> paths.addAll(List.of(path + "/liveness", path + "/readiness")));
            Optional.ofNullable(mapped.getPath(PROMETHEUS)).ifPresent(paths::add);
            Optional.ofNullable(mapped.getPath(SURGEPOOL)).ifPresent(path -> paths.addAll(List.of(path, path + "/*")));
        }
        return paths;
    }

    private void exemptPaths(Context application, List<String> paths) {
        for (String servletPath : findServletPaths(application)) {
            for (String endpointPath : paths) {
                String path = String.join("/", "", application.getPath(), servletPath, endpointPath);
                pools.all().forEach(pool -> exemptPath(pool, path.replaceAll("/+", "/")));
            }
        }
    }

    /** Returns where in the Context the endpoints are served. Tomcat knows, however the servlet was registered. */
    private List<String> findServletPaths(Context application) {
        List<String> mappings = Arrays.stream(application.findChildren())
                .map(Wrapper.class::cast)
                .filter(servlet -> MVC_SERVLET_NAME.equals(servlet.getName())
                        || JERSEY_SERVLET_CLASS.equals(servlet.getServletClass()))
                .flatMap(servlet -> Arrays.stream(servlet.findMappings()))
                .filter(mapping -> mapping.equals("/") || mapping.endsWith("/*"))
                .map(mapping -> mapping.replace("*", ""))
                .toList();
        return mappings.isEmpty()
                ? List.of(
                        environment.getProperty("spring.webflux.base-path", "").strip())
                : mappings;
    }

    private static void exemptPath(SharedExecutor pool, String path) {
        try {
            pool.addNeverShedPaths(List.of(path));
        } catch (IllegalArgumentException invalid) {
            // A path that Boot accepts must not keep the application from starting.
            LOG.warn(pool + " cannot exempt an Actuator path from rejection: " + invalid.getMessage());
        }
    }
}
