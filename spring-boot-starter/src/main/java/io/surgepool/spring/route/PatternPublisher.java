package io.surgepool.spring.route;

import io.surgepool.tomcat.internal.route.RegisteredPatterns;
import jakarta.servlet.ServletContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.catalina.Context;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.StringUtils;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Publishes the application's patterns after all beans exist and before the connectors start. */
final class PatternPublisher implements SmartLifecycle {
    private static final Log LOG = LogFactory.getLog(PatternPublisher.class);
    private static final String MVC_SERVLET_NAME = "dispatcherServlet";
    private static final String WEBFLUX_SERVLET_CLASS =
            "org.springframework.http.server.reactive.TomcatHttpHandlerAdapter";

    private final ApplicationContext application;
    private volatile @Nullable Context tomcatContext;
    private volatile boolean running;

    PatternPublisher(ApplicationContext application) {
        this.application = application;
    }

    /** A reactive application has no other way to its servlet context. Its own server is the first one created. */
    void recordTomcatContext(Context context) {
        if (tomcatContext == null) {
            tomcatContext = context;
        }
    }

    @Override
    public void start() {
        running = true;
        try {
            if (application instanceof WebApplicationContext web) {
                publishMvcPatterns(web.getServletContext());
            } else if (tomcatContext != null) {
                publishWebFluxPatterns(tomcatContext.getServletContext());
            }
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("Cannot read Spring's request mappings; Surgepool will learn routes from requests", e);
        }
    }

    private void publishMvcPatterns(@Nullable ServletContext context) {
        if (context != null && application.containsBean(MVC_SERVLET_NAME)) {
            RegisteredPatterns.setPatterns(
                    context, MVC_SERVLET_NAME, formatPatterns("", MvcPatterns.readMappings(application)));
        }
    }

    private void publishWebFluxPatterns(ServletContext context) {
        String basePath = application.getEnvironment().getProperty("spring.webflux.base-path", "");
        String prefix = StringUtils.trimTrailingCharacter(("/" + basePath.strip()).replace("//", "/"), '/');
        context.getServletRegistrations().forEach((name, servlet) -> {
            if (WEBFLUX_SERVLET_CLASS.equals(servlet.getClassName())) {
                RegisteredPatterns.setPatterns(
                        context, name, formatPatterns(prefix, WebFluxPatterns.readMappings(application)));
            }
        });
    }

    /** Unmatched paths are one route, or are left to be learned if a handler takes them. */
    private static List<String> formatPatterns(String prefix, List<List<HandlerPattern>> mappings) {
        List<String> entries = new ArrayList<>();
        for (List<HandlerPattern> mapping : mappings) {
            mapping.stream()
                    .filter(pattern -> !pattern.matchesEveryPath())
                    .sorted(Comparator.comparing(PatternPublisher::parsePath, PathPattern.SPECIFICITY_COMPARATOR))
                    .forEach(pattern -> entries.add(formatMethods(pattern.methods()) + " " + prefix + pattern.path()));
        }
        if (mappings.stream().flatMap(List::stream).noneMatch(HandlerPattern::matchesEveryPath)) {
            entries.add("* /**");
        }
        return entries;
    }

    private static PathPattern parsePath(HandlerPattern pattern) {
        try {
            return PathPatternParser.defaultInstance.parse(pattern.path());
        } catch (PatternParseException _) {
            // Only AntPathMatcher accepts this pattern. It ranks last.
            return PathPatternParser.defaultInstance.parse("/**");
        }
    }

    private static String formatMethods(Set<String> methods) {
        Set<String> names = new TreeSet<>(methods);
        if (names.contains("GET")) {
            names.add("HEAD");
        }
        return names.isEmpty() ? "*" : String.join(",", names);
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Lower than the phase in which Boot starts the web server. */
    @Override
    public int getPhase() {
        return 0;
    }
}
