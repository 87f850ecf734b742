package io.surgepool.tomcat;

import io.surgepool.config.Setting;
import io.surgepool.internal.util.Strings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.ajp.AjpNioProtocol;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;
import org.apache.tomcat.util.net.NioEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * Reads the attributes of one {@code <Executor>} element. Tomcat's parser turns a setter's exception into a warning
 * and continues with the default, so errors are recorded here and fail the start.
 */
final class ExecutorAttributeParser {
    private static final Log LOG = LogFactory.getLog(SharedExecutor.class);

    /** Attributes that people copy from old guides or from a Connector, and why they have no effect. */
    private static final Map<String, String> IGNORED_ATTRIBUTES = Map.of(
            "prestartminsparethreads", "spare threads are always prestarted",
            "maxsparethreads", "idle threads exit after maxIdleTime",
            "usevirtualthreads", "it belongs on the Connector; the pool's attribute is virtualThreads",
            "acceptcount", "it belongs on the Connector; the pool's queue is limited by maxQueueSize");

    private static final List<String> IDENTITY_ATTRIBUTES = List.of("name", "pool");

    private final StockAttributes executor;
    private final List<String> errors = new ArrayList<>();
    private final List<String> pendingLogLines = new ArrayList<>();
    private List<String> fatalErrors = List.of();
    private boolean fromServerXml;

    ExecutorAttributeParser(StockAttributes executor) {
        this.executor = executor;
    }

    void recordFailures(Runnable change) {
        try {
            change.run();
        } catch (IllegalArgumentException invalid) {
            synchronized (this) {
                String message = String.valueOf(invalid.getMessage());
                if (executor.getRunningExecutor() == null && !errors.contains(message)) {
                    errors.add(message);
                }
            }
            throw invalid;
        }
    }

    void apply(String attribute, String value) {
        String key = attribute.strip().toLowerCase(Locale.ROOT);
        String ignoreReason = findIgnoreReason(key);
        if (ignoreReason != null) {
            // "true" asks for what happens anyway.
            if (!(key.startsWith("prestart") && value.strip().equalsIgnoreCase("true"))) {
                logAtStart(attribute + "=" + Strings.quote(value) + " has no effect: " + ignoreReason);
            }
        } else if (key.equals("name")) {
            executor.setName(value);
        } else if (key.equals("pool")) {
            if (!(executor instanceof Partition partition)) {
                throw new IllegalArgumentException(attribute + "=" + Strings.quote(value)
                        + " does not apply to a pool: remove it, or use className=\"" + Partition.class.getName()
                        + '"');
            }
            partition.setPool(value);
        } else {
            rejectMisspeltIdentity(attribute, value);
            executor.update(settings -> settings.with(attribute, value));
        }
    }

    private static @Nullable String findIgnoreReason(String key) {
        if (IGNORED_ATTRIBUTES.containsKey(key)
                || IDENTITY_ATTRIBUTES.contains(key)
                || Setting.find(key).isPresent()) {
            return IGNORED_ATTRIBUTES.get(key);
        }
        return isConnectorAttribute(key) ? "it belongs on the Connector" : null;
    }

    /** The stock executor ignores these, so a server.xml that works may contain them. */
    private static boolean isConnectorAttribute(String key) {
        return key.startsWith("socket.")
                || key.equals("protocol")
                || Stream.of(Connector.class, Http11NioProtocol.class, AjpNioProtocol.class, NioEndpoint.class)
                        .flatMap(type -> Arrays.stream(type.getMethods()))
                        .anyMatch(method -> method.getName().equalsIgnoreCase("set" + key));
    }

    /** Settings suggests the nearest of its own names, which exclude {@code name} and {@code pool}. */
    private static void rejectMisspeltIdentity(String attribute, String value) {
        List<String> known = new ArrayList<>(IDENTITY_ATTRIBUTES);
        Setting.all().forEach(setting -> known.add(setting.name()));
        String nearest = Strings.findNearest(attribute, known);
        if (IDENTITY_ATTRIBUTES.contains(nearest)) {
            throw new IllegalArgumentException(
                    "unknown attribute " + Strings.quote(attribute) + " with value " + Strings.quote(value)
                            + ": the nearest known name is " + nearest + ", which takes an Executor's name");
        }
    }

    private synchronized void logAtStart(String line) {
        pendingLogLines.add(line);
    }

    /** Checks a value of {@code name} or {@code pool}. Connectors, partitions and JMX rely on both while it runs. */
    String validateName(String attribute, String value) {
        String name = value.strip();
        if (executor.getRunningExecutor() != null) {
            throw new IllegalArgumentException(
                    attribute + "=" + Strings.quote(value) + " cannot be set while " + executor + " runs");
        }
        if (name.isEmpty() || name.contains("${") || name.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(attribute + "=" + Strings.quote(value)
                    + " is not allowed: use some text with no control characters and no unresolved placeholder");
        }
        return name;
    }

    synchronized void finishElement() {
        fromServerXml = true;
        fatalErrors = List.copyOf(errors);
    }

    synchronized boolean isFromServerXml() {
        return fromServerXml;
    }

    synchronized void throwIfInvalid() {
        if (!fatalErrors.isEmpty()) {
            throw new IllegalArgumentException(String.join("; ", fatalErrors));
        }
        pendingLogLines.forEach(logAtStart -> LOG.info(executor + ": " + logAtStart));
        pendingLogLines.clear();
    }
}
