package io.surgepool.tomcat.internal.route;

import io.surgepool.internal.route.HttpMethod;
import io.surgepool.internal.route.PatternMatcher;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.internal.route.RouteTemplate;
import io.surgepool.internal.route.TemplateLearner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Wrapper;
import org.apache.catalina.servlets.DefaultServlet;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of a Context's servlet mappings, applied in the order of the Servlet specification. */
final class ServletTable {
    private final Map<String, RouteTemplate> exactTemplates = new HashMap<>();
    private final List<Mapping> prefixMappings = new ArrayList<>();
    private final List<Mapping> extensionMappings = new ArrayList<>();
    private final RouteTemplate otherPaths;
    private final ConstantScanner scanner;
    private @Nullable Mapping defaultMapping;

    /**
     * @param affix the prefix or the extension, without the asterisk
     * @param staticFiles the one template of a servlet that only serves files, or null
     */
    private record Mapping(
            String affix,
            int servletPathLength,
            @Nullable PatternMatcher patterns,
            @Nullable RouteTemplate staticFiles,
            TemplateLearner learner) {}

    ServletTable(Context context, LearnedRoutes learned) {
        otherPaths = learned.otherPaths;
        scanner = new ConstantScanner(context, learned.constants);
        // As Tomcat's mapper does. The Context's own list lacks what Wrapper.addMapping has added.
        for (Container child : context.findChildren()) {
            if (child instanceof Wrapper servlet) {
                for (String pattern : servlet.findMappings()) {
                    addMapping(context, learned, pattern, servlet);
                }
            }
        }
        prefixMappings.sort(Comparator.comparingInt(Mapping::servletPathLength).reversed());
    }

    private void addMapping(Context context, LearnedRoutes learned, String pattern, Wrapper servlet) {
        if (pattern.endsWith("/*")) {
            String prefix = pattern.substring(0, pattern.length() - 2);
            prefixMappings.add(createMapping(context, learned, servlet, prefix, prefix));
        } else if (pattern.startsWith("*.")) {
            extensionMappings.add(createMapping(context, learned, servlet, pattern.substring(1), ""));
        } else if (pattern.equals("/")) {
            defaultMapping = createMapping(context, learned, servlet, pattern, "");
        } else {
            String path = pattern.isEmpty() ? "/" : pattern;
            exactTemplates.put(context.getPath() + path, new RouteTemplate(learned.application, path));
        }
    }

    private static Mapping createMapping(
            Context context, LearnedRoutes learned, Wrapper servlet, String affix, String servletPath) {
        List<String> patterns = RegisteredPatterns.getPatterns(context.getServletContext(), servlet.getName());
        return new Mapping(
                affix,
                servletPath.length(),
                patterns.isEmpty() ? null : new PatternMatcher(learned.application, servletPath, patterns),
                DefaultServlet.class.getName().equals(servlet.getServletClass())
                        ? new RouteTemplate(learned.application, servletPath + "/**")
                        : null,
                learned.getLearner(affix, servletPath));
    }

    /** Returns whether {@code prefix} is an integer of the segments of {@code path} from {@code offset}. */
    static boolean hasPrefix(String path, int offset, String prefix) {
        int end = offset + prefix.length();
        return path.startsWith(prefix, offset) && (end == path.length() || path.charAt(end) == '/');
    }

    /** @param offset the length of the context path, with which {@code path} begins */
    RouteKey resolveRoute(HttpMethod method, String path, int offset) {
        RouteTemplate exact =
                exactTemplates.isEmpty() ? null : exactTemplates.get(offset == path.length() ? path + "/" : path);
        if (exact != null) {
            return exact.getKey(method);
        }
        Mapping mapping = findMapping(path, offset);
        if (mapping == null) {
            return otherPaths.getKey(method);
        }
        int pathInfoOffset = offset + mapping.servletPathLength;
        RouteKey key = mapping.patterns == null ? null : mapping.patterns.findRoute(method, path, pathInfoOffset);
        if (key != null) {
            return key;
        }
        // A directory can have a welcome file that is a JSP or a servlet.
        if (mapping.staticFiles != null && !path.endsWith("/")) {
            return mapping.staticFiles.getKey(method);
        }
        scanner.ensureStarted();
        return mapping.learner.resolveRoute(method, path, pathInfoOffset);
    }

    private @Nullable Mapping findMapping(String path, int offset) {
        for (Mapping mapping : prefixMappings) {
            if (hasPrefix(path, offset, mapping.affix)) {
                return mapping;
            }
        }
        for (Mapping mapping : extensionMappings) {
            if (path.length() > offset && path.endsWith(mapping.affix)) {
                return mapping;
            }
        }
        return defaultMapping;
    }
}
