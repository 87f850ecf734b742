package io.surgepool.internal.route;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Matches paths against the patterns that a framework has registered, in Spring's syntax. Immutable once built. */
public final class PatternMatcher {
    /** A longer segment satisfies every constraint, because a regular expression can overflow the stack on it. */
    private static final int MAX_CONSTRAINED_LENGTH = 256;

    private final Node root = new Node();

    private record Route(int rank, Set<HttpMethod> methods, RouteTemplate template) {}

    /** {@code constraint} is null if every segment matches. */
    private record Variable(@Nullable Pattern constraint, Node child) {
        boolean matches(String path, int start, int end) {
            return constraint == null
                    || end - start > MAX_CONSTRAINED_LENGTH
                    || constraint.matcher(path).region(start, end).matches();
        }
    }

    private static final class Node {
        final Map<String, Node> literalsBySegment = new HashMap<>();
        final Map<String, Variable> variablesByRegex = new LinkedHashMap<>();
        final List<Route> exactRoutes = new ArrayList<>();
        final List<Route> catchAllRoutes = new ArrayList<>();
        SegmentMap<Node> literals = new SegmentMap<>(Map.of());
        Variable[] variables = {};

        void buildIndex() {
            literals = new SegmentMap<>(literalsBySegment);
            variables = variablesByRegex.values().toArray(Variable[]::new);
            literalsBySegment.values().forEach(Node::buildIndex);
            variablesByRegex.values().forEach(variable -> variable.child.buildIndex());
        }
    }

    /**
     * @param servletPath what precedes the patterns within the application, such as {@code /api}; may be empty
     * @param patterns entries such as {@code GET,HEAD /orders/{id}}, or {@code * /files/**} for every method. The first
     *     one that matches a request is its route
     */
    public PatternMatcher(String application, String servletPath, List<String> patterns) {
        int rank = 0;
        for (String entry : patterns) {
            int separator = entry.indexOf(' ');
            if (separator > 0 && entry.startsWith("/", separator + 1)) {
                String pattern = entry.substring(separator + 1);
                RouteTemplate template = new RouteTemplate(application, servletPath + pattern);
                addRoute(pattern, new Route(rank++, parseMethods(entry.substring(0, separator)), template));
            }
        }
        root.buildIndex();
    }

    private static Set<HttpMethod> parseMethods(String tokens) {
        return tokens.equals("*")
                ? EnumSet.allOf(HttpMethod.class)
                : EnumSet.copyOf(Arrays.stream(tokens.split(",", -1))
                        .map(HttpMethod::fromToken)
                        .toList());
    }

    private void addRoute(String pattern, Route route) {
        Node node = root;
        for (String segment : splitPattern(pattern)) {
            // What follows a ** in the middle of a pattern is not compared.
            if (segment.equals("**") || segment.startsWith("{*")) {
                node.catchAllRoutes.add(route);
                return;
            }
            node = segment.chars().anyMatch(character -> "{*?".indexOf(character) >= 0)
                    ? node.variablesByRegex.computeIfAbsent(convertToRegex(segment), PatternMatcher::createVariable)
                            .child
                    : node.literalsBySegment.computeIfAbsent(segment, _ -> new Node());
        }
        node.exactRoutes.add(route);
    }

    /** Splits at each slash outside braces. */
    private static List<String> splitPattern(String pattern) {
        List<String> segments = new ArrayList<>();
        int start = 1;
        int index = start;
        while (start < pattern.length()) {
            if (index == pattern.length() || pattern.charAt(index) == '/') {
                segments.add(pattern.substring(start, index));
                start = index + 1;
                index = start;
            } else {
                index = findTokenEnd(pattern, index);
            }
        }
        return segments;
    }

    /** A token is one character, or a variable with the braces nested in it. */
    private static int findTokenEnd(String pattern, int start) {
        int depth = 0;
        int index = start;
        do {
            switch (pattern.charAt(index++)) {
                case '{' -> depth++;
                case '}' -> depth--;
                default -> {}
            }
        } while (depth > 0 && index < pattern.length());
        return index;
    }

    private static String convertToRegex(String segment) {
        StringBuilder regex = new StringBuilder();
        int start = 0;
        while (start < segment.length()) {
            String token = segment.substring(start, findTokenEnd(segment, start));
            int colon = token.indexOf(':');
            regex.append(
                    switch (token.charAt(0)) {
                        case '{' ->
                            colon < 0 || !token.endsWith("}")
                                    ? ".*"
                                    : "(?:" + token.substring(colon + 1, token.length() - 1) + ")";
                        case '*' -> ".*";
                        case '?' -> ".";
                        default -> Pattern.quote(token);
                    });
            start += token.length();
        }
        return regex.toString();
    }

    private static Variable createVariable(String regex) {
        try {
            return new Variable(regex.equals(".*") ? null : Pattern.compile(regex, Pattern.DOTALL), new Node());
        } catch (PatternSyntaxException _) {
            return new Variable(null, new Node());
        }
    }

    /** Matches {@code path} from {@code offset}, which is a slash or the end. A trailing slash is ignored. */
    public @Nullable RouteKey findRoute(HttpMethod method, String path, int offset) {
        Route route = findBestRoute(root, method, path, offset + 1, null);
        return route == null ? null : route.template.getKey(method);
    }

    /** Visits each node at most once, since a node's depth determines its segment. */
    private static @Nullable Route findBestRoute(
            Node node, HttpMethod method, String path, int start, @Nullable Route bestSoFar) {
        Route best = selectRoute(node.catchAllRoutes, method, bestSoFar);
        if (start >= path.length()) {
            return selectRoute(node.exactRoutes, method, best);
        }
        int end = SegmentMap.findSegmentEnd(path, start);
        Node child = node.literals.get(path, start, end);
        if (child != null) {
            best = findBestRoute(child, method, path, end + 1, best);
        }
        for (Variable variable : node.variables) {
            if (variable.matches(path, start, end)) {
                best = findBestRoute(variable.child, method, path, end + 1, best);
            }
        }
        return best;
    }

    private static @Nullable Route selectRoute(List<Route> routes, HttpMethod method, @Nullable Route best) {
        for (int index = 0; index < routes.size(); index++) {
            Route route = routes.get(index);
            if (route.methods.contains(method)) {
                return best == null || route.rank < best.rank ? route : best;
            }
        }
        return best;
    }
}
