package io.surgepool.tomcat.internal.route;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Engine;
import org.apache.catalina.Host;

/** The applications of one Engine, shared by the connectors of its Service. */
final class ApplicationRegistry extends ContainerCache<HostTable> {
    /** Learned templates are kept for this many undeployed applications, because a redeploy begins as an undeploy. */
    private static final int MAX_UNDEPLOYED_COUNT = 16;

    private static final Set<String> EVENT_TYPES = Set.of(
            Container.ADD_CHILD_EVENT, Container.REMOVE_CHILD_EVENT, Host.ADD_ALIAS_EVENT, Host.REMOVE_ALIAS_EVENT);

    private final Engine engine;
    /** By application name, least recently deployed first. Only builds use it. */
    private final SequencedMap<String, LearnedRoutes> learnedRoutes = new LinkedHashMap<>(16, 0.75f, true);

    private ApplicationRegistry(Engine engine) {
        this.engine = engine;
    }

    /** The Engine's listener list owns the registry, so no static field retains a stopped server. */
    static synchronized ApplicationRegistry forEngine(Engine engine) {
        return findListener(engine, ApplicationRegistry.class).orElseGet(() -> {
            ApplicationRegistry registry = new ApplicationRegistry(engine);
            registry.observe(engine);
            // For the default host.
            engine.addPropertyChangeListener(_ -> registry.invalidate());
            return registry;
        });
    }

    HostTable getHostTable() {
        return getValue();
    }

    @Override
    boolean isInvalidatedBy(String eventType) {
        return EVENT_TYPES.contains(eventType);
    }

    @Override
    HostTable buildValue() {
        Map<String, List<ApplicationRoutes>> applicationsByHost = new HashMap<>();
        String defaultName = String.valueOf(engine.getDefaultHost()).toLowerCase(Locale.ROOT);
        int deployedCount = 0;
        for (Container host : engine.findChildren()) {
            observe(host);
            List<String> names = Stream.concat(Stream.of(host.getName()), Arrays.stream(((Host) host).findAliases()))
                    .map(name -> name.toLowerCase(Locale.ROOT))
                    .toList();
            List<ApplicationRoutes> applications = new ArrayList<>();
            for (Container context : host.findChildren()) {
                applications.add(getApplication(names.contains(defaultName) ? "" : host.getName(), (Context) context));
            }
            applications.sort(ApplicationRoutes.MAPPING_ORDER);
            names.forEach(name -> applicationsByHost.put(name, applications));
            deployedCount += applications.size();
        }
        while (learnedRoutes.size() > deployedCount + MAX_UNDEPLOYED_COUNT) {
            learnedRoutes.pollFirstEntry();
        }
        return new HostTable(applicationsByHost, defaultName);
    }

    private ApplicationRoutes getApplication(String hostPrefix, Context context) {
        String name = hostPrefix + (context.getPath().isEmpty() ? "/" : context.getPath());
        LearnedRoutes learned = learnedRoutes.computeIfAbsent(name, LearnedRoutes::new);
        ApplicationRoutes application =
                findListener(context, ApplicationRoutes.class).orElse(null);
        if (application == null || !application.hasLearnedRoutes(learned)) {
            context.removeContainerListener(application);
            application = new ApplicationRoutes(context, learned);
            application.observe(context);
        }
        return application;
    }

    private static <T> Optional<T> findListener(Container container, Class<T> type) {
        return Arrays.stream(container.findContainerListeners())
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}
