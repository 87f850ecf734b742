package io.surgepool.tomcat;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.util.Strings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.catalina.Service;

/** The checks that need more than one element of server.xml. They run at the start and for every live change. */
final class ServiceConfigValidator {
    private static final String ADD_LISTENER =
            " needs this line under <Server>: <Listener className=\"" + SurgeListener.class.getName() + "\"/>";

    /** The settings that only the listener implements, each with the value that asks for no effect. */
    private static final Map<Setting<?>, Object> DISABLED_VALUES = Map.of(
            Setting.MAX_QUEUE_WAIT,
            Setting.OFF,
            Setting.NEVER_SHED,
            List.of(),
            Setting.DROP_ABANDONED_REQUESTS,
            "none",
            Setting.ROUTE_ISOLATION,
            false,
            Setting.ADAPTIVE_LIMIT,
            false,
            Setting.ROUTE_LIMITS,
            List.of(),
            Setting.ROUTE_PRIORITIES,
            List.of(),
            Setting.SHUTDOWN_DELAY,
            Duration.ZERO);

    private ServiceConfigValidator() {}

    static void check(ManagedExecutor executor, Settings given) {
        Service service = executor.getService();
        if (service != null) {
            requireUniqueName(executor, service);
        }
        if (!executor.hasListener()) {
            rejectListenerSettings(executor, given);
        }
    }

    private static void requireUniqueName(ManagedExecutor executor, Service service) {
        if (Arrays.stream(service.findExecutors())
                .anyMatch(other -> other != executor && executor.getName().equals(other.getName()))) {
            throw new IllegalArgumentException(
                    "name=" + Strings.quote(executor.getName()) + " is used twice in Service "
                            + Strings.quote(service.getName()) + ": give each Executor its own name");
        }
    }

    private static void rejectListenerSettings(ManagedExecutor executor, Settings given) {
        if (executor instanceof Partition) {
            throw new IllegalArgumentException("a Partition" + ADD_LISTENER);
        }
        for (Setting<?> setting : Setting.all()) {
            if (given.isGiven(setting)
                    && DISABLED_VALUES.containsKey(setting)
                    && !given.get(setting).equals(DISABLED_VALUES.get(setting))) {
                throw new IllegalArgumentException(formatAttribute(given, setting) + ADD_LISTENER);
            }
        }
        if (executor.isFromServerXml() && given.isGiven(Setting.DRAIN_TIMEOUT)) {
            throw new IllegalArgumentException(formatAttribute(given, Setting.DRAIN_TIMEOUT) + ADD_LISTENER);
        }
    }

    private static String formatAttribute(Settings settings, Setting<?> setting) {
        return setting + "=" + Strings.quote(settings.format(setting));
    }
}
