package io.surgepool.internal.route;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a route. It holds no reference to an application's classes, so it outlives a redeploy.
 *
 * <p>Every accessor is safe for labels and logs. Equality also covers learned segments that {@link #template} hides,
 * so unequal keys can have equal text.
 */
public final class RouteKey {
    private final String application;
    private final String method;
    private final String identity;
    private final Supplier<String> template;
    private final int hash;

    /** Creates a key whose {@code template} contains no request data. */
    public RouteKey(String application, String method, String template) {
        this(application, method, template, () -> template);
    }

    RouteKey(String application, String method, String identity, Supplier<String> template) {
        this.application = application;
        this.method = method;
        this.identity = identity;
        this.template = template;
        this.hash = Objects.hash(application, method, identity);
    }

    /** Returns the context path, or {@code /} for the root context, after the host unless that is the default host. */
    public String application() {
        return application;
    }

    /** Returns the name of an {@link HttpMethod}. */
    public String method() {
        return method;
    }

    /**
     * Returns the path template within the application, such as {@code /orders/{id}}. The text of a learned template
     * changes when the application's {@link PathConstants} have been read.
     */
    public String template() {
        return template.get();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this
                || (other instanceof RouteKey key
                        && identity.equals(key.identity)
                        && method.equals(key.method)
                        && application.equals(key.application));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Returns text such as {@code GET /shop/orders/{id}}. */
    @Override
    public String toString() {
        return method + " " + application + template().substring(application.endsWith("/") ? 1 : 0);
    }
}
