package io.surgepool.tomcat.internal.route;

import io.surgepool.internal.route.PathConstants;
import io.surgepool.internal.route.RouteTemplate;
import io.surgepool.internal.route.TemplateLearner;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What is learned about one application. It outlives deployments, so it refers to no container or class loader. */
final class LearnedRoutes {
    final String application;
    final RouteTemplate otherPaths;
    final PathConstants constants = new PathConstants();

    private final Map<String, TemplateLearner> learnersByMapping = new ConcurrentHashMap<>();

    LearnedRoutes(String application) {
        this.application = application;
        this.otherPaths = new RouteTemplate(application, "/**");
    }

    TemplateLearner getLearner(String mapping, String servletPath) {
        return learnersByMapping.computeIfAbsent(
                mapping, _ -> new TemplateLearner(application, servletPath, constants));
    }
}
