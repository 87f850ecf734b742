package io.surgepool.internal.route;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One path template of one application, with a key for each method. */
public final class RouteTemplate {
    private static final int METHOD_COUNT = HttpMethod.values().length;

    private final String application;
    private final String identity;
    private final Supplier<String> displayText;
    // Filled without a lock: keys are immutable, and a race creates equal ones.
    private final @Nullable RouteKey[] keys = new RouteKey[METHOD_COUNT];

    /** Creates a template whose text contains no request data. */
    public RouteTemplate(String application, String template) {
        this(application, template, () -> template);
    }

    RouteTemplate(String application, String identity, Supplier<String> displayText) {
        this.application = application;
        this.identity = identity;
        this.displayText = displayText;
    }

    @SuppressWarnings("EnumOrdinal") // The index is never stored.
    public RouteKey getKey(HttpMethod method) {
        RouteKey key = keys[method.ordinal()];
        if (key == null) {
            key = new RouteKey(application, method.name(), identity, displayText);
            keys[method.ordinal()] = key;
        }
        return key;
    }
}
