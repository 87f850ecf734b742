package io.surgepool.tomcat.internal.route;

import jakarta.servlet.ServletContext;
import java.util.List;

/**
 * Passes a framework's path patterns to the resolver, in a context attribute of JDK types: in a WAR, the two sides have
 * different copies of this class.
 */
public final class RegisteredPatterns {
    private static final String ATTRIBUTE_PREFIX = "io.surgepool.routePatterns.";

    private RegisteredPatterns() {}

    /**
     * Publishes a servlet's patterns. Call it before the application's first request.
     *
     * @param patterns in the format and order of {@link io.surgepool.internal.route.PatternMatcher}
     */
    public static void setPatterns(ServletContext context, String servletName, List<String> patterns) {
        context.setAttribute(ATTRIBUTE_PREFIX + servletName, patterns.toArray(String[]::new));
    }

    static List<String> getPatterns(ServletContext context, String servletName) {
        return context.getAttribute(ATTRIBUTE_PREFIX + servletName) instanceof String[] patterns
                ? List.of(patterns)
                : List.of();
    }
}
