package io.surgepool.tomcat.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.function.Function;
import org.apache.catalina.Server;
import org.jspecify.annotations.Nullable;

/**
 * Returns the response headers and body of a view, or null for an unknown view. The signature has only JDK types,
 * because the servlet may come from another class loader.
 */
final class ViewRenderer implements Function<String, Map.@Nullable Entry<Map<String, String>, byte[]>> {
    private final StatusPage page = StatusPage.load();
    private final StatusCollector collector;

    ViewRenderer(Server server) {
        collector = new StatusCollector(server);
    }

    @Override
    public Map.@Nullable Entry<Map<String, String>, byte[]> apply(String view) {
        return switch (view) {
            case "json" -> renderJson(collector.collectStatus());
            case "threads" -> renderJson(collector.collectThreadReport());
            case "page" ->
                Map.entry(
                        Map.of(
                                "Content-Type",
                                "text/html;charset=UTF-8",
                                "Content-Security-Policy",
                                page.contentSecurityPolicy()),
                        page.html().getBytes(UTF_8));
            default -> null;
        };
    }

    private static Map.Entry<Map<String, String>, byte[]> renderJson(Record content) {
        return Map.entry(
                Map.of("Content-Type", "application/json;charset=UTF-8"),
                JsonWriter.write(content).getBytes(UTF_8));
    }
}
