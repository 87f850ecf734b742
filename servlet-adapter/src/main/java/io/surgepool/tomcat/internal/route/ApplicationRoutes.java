package io.surgepool.tomcat.internal.route;

import io.surgepool.internal.route.HttpMethod;
import io.surgepool.internal.route.RouteKey;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleState;
import org.apache.catalina.Wrapper;
import org.jspecify.annotations.Nullable;

/** The routes of one Context. Its listener list owns this object. */
final class ApplicationRoutes extends ContainerCache<ServletTable> {
    /** The longest context path first, and then the latest version of a parallel deployment. */
    static final Comparator<ApplicationRoutes> MAPPING_ORDER = Comparator.<ApplicationRoutes>comparingInt(
                    application -> application.contextPath.length())
            .thenComparing(application -> application.context.getWebappVersion())
            .reversed();

    private static final Set<String> EVENT_TYPES = Set.of(
            Container.ADD_CHILD_EVENT,
            Container.REMOVE_CHILD_EVENT,
            Wrapper.ADD_MAPPING_EVENT,
            Wrapper.REMOVE_MAPPING_EVENT);

    private final Context context;
    private final String contextPath;
    private final LearnedRoutes learned;
    private volatile @Nullable ServletTable latestTable;

    ApplicationRoutes(Context context, LearnedRoutes learned) {
        this.context = context;
        this.contextPath = context.getPath();
        this.learned = learned;
    }

    boolean hasLearnedRoutes(LearnedRoutes expected) {
        return learned == expected;
    }

    /** Returns whether Tomcat maps {@code path} to this Context, unless one earlier in the order takes it. */
    boolean accepts(String path) {
        return ServletTable.hasPrefix(path, 0, contextPath)
                && (context.getState() == LifecycleState.STARTED || isPaused());
    }

    boolean isPaused() {
        return context.getPaused();
    }

    RouteKey resolveRoute(HttpMethod method, String path) {
        // A reloading Context has no servlets, but its requests belong to the routes that it had.
        ServletTable table = isPaused() ? latestTable : getValue();
        return table == null
                ? learned.otherPaths.getKey(method)
                : table.resolveRoute(method, path, contextPath.length());
    }

    @Override
    boolean isInvalidatedBy(String eventType) {
        return EVENT_TYPES.contains(eventType);
    }

    @Override
    ServletTable buildValue() {
        Arrays.stream(context.findChildren()).forEach(this::observe);
        ServletTable table = new ServletTable(context, learned);
        latestTable = table;
        return table;
    }
}
