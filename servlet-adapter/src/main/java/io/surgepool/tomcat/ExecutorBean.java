package io.surgepool.tomcat;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.util.Strings;
import io.surgepool.monitor.Statistics;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.jspecify.annotations.Nullable;

/** The MBean of an executor: the stock attributes, Surgepool's statistics, and one attribute for each setting. */
final class ExecutorBean implements DynamicMBean {
    private static final String CONFIGURE = "configure";
    private static final String THREAD_REPORT = "threadReport";

    private record AttributeDefinition(MBeanAttributeInfo info, Function<Snapshot, Object> getter) {}

    /** The state that one JMX call reads, so that its attributes are consistent. The statistics are read on demand. */
    private final class Snapshot {
        final Settings settings = executor.settings();
        private final @Nullable SurgeExecutor running = executor.surgeExecutor().orElse(null);
        private @Nullable Statistics statistics;

        /** Returns null while the executor is stopped. */
        @Nullable
        Statistics getStatistics() {
            if (statistics == null && running != null) {
                statistics = running.statistics();
            }
            return statistics;
        }
    }

    private final ManagedExecutor executor;
    private final Map<String, AttributeDefinition> definitions = new LinkedHashMap<>();

    ExecutorBean(ManagedExecutor executor) {
        this.executor = executor;
        addStockAttributes();
        addTaskAttributes();
        addRequestAttributes();
        if (executor instanceof Partition partition) {
            addAttribute("pool", String.class, "The pool whose threads this partition uses", _ -> partition.getPool());
        }
        Setting.all().stream()
                .filter(setting -> setting.appliesTo(executor.getScope()))
                .forEach(this::addSetting);
    }

    private void addStockAttributes() {
        addAttribute("name", String.class, "The name that connectors refer to", _ -> executor.getName());
        addAttribute("stateName", String.class, "The lifecycle state", _ -> executor.getStateName());
        addAttribute(
                "modelerType",
                String.class,
                "The executor's class",
                _ -> executor.getClass().getName());
        addAttribute("corePoolSize", int.class, "Threads kept when idle", _ -> executor.getCorePoolSize());
        addInt("activeCount", "Threads running a task", Statistics::busyThreads);
        addInt("poolSize", "Live threads", Statistics::threads);
        addInt("largestPoolSize", "Peak number of live threads", Statistics::largestThreads);
        addStatistic("queueSize", int.class, "Tasks waiting for a thread", Statistics::queued, -1);
        addLong("completedTaskCount", "Completed tasks", Statistics::completed);
    }

    private void addTaskAttributes() {
        addInt("submittedCount", "Tasks queued or running", pool -> pool.queued() + pool.busyThreads());
        addLong("rejectedCount", "Tasks rejected at submission", Statistics::rejected);
        addLong("shedCount", "Tasks removed from the queue after maxQueueWait", Statistics::shed);
        addLong("stuckCount", "Tasks running for longer than stuckThreshold", Statistics::stuckThreads);
        addMillis("oldestQueuedMillis", "Wait time of the oldest queued task", Statistics::oldestQueued);
        addMillis("oldestRunningMillis", "Run time of the oldest running task", Statistics::oldestRunning);
        addMillis(
                "queueWaitP50Millis",
                "Median queue wait of the last minute",
                pool -> pool.queueWait().p50());
        addMillis(
                "queueWaitP99Millis",
                "99th percentile queue wait of the last minute",
                pool -> pool.queueWait().p99());
        addMillis(
                "queueWaitMaxMillis",
                "Maximum queue wait of the last minute",
                pool -> pool.queueWait().max());
    }

    private void addRequestAttributes() {
        addInt(
                "runningRequestCount",
                "Requests in the application",
                pool -> pool.requests().running());
        addInt(
                "waitingRequestCount",
                "Requests waiting for a permit",
                pool -> pool.requests().waiting());
        addLong(
                "completedRequestCount",
                "Completed requests",
                pool -> pool.requests().completed());
        addStatistic(
                "rejectedRequests",
                CompositeData.class,
                "Requests that did not reach the application, by reason",
                pool -> JmxOpenData.convertRejections(pool.requests().rejected()),
                JmxOpenData.convertRejections(Map.of()));
        addStatistic(
                "routes",
                TabularData.class,
                "The statistics of each route",
                pool -> JmxOpenData.convertRoutes(pool.requests().sumRoutesByLabel()),
                JmxOpenData.convertRoutes(List.of()));
    }

    private void addAttribute(String name, Class<?> type, String description, Function<Snapshot, Object> getter) {
        MBeanAttributeInfo info = new MBeanAttributeInfo(name, type.getName(), description, true, false, false);
        definitions.put(name, new AttributeDefinition(info, getter));
    }

    private <T> void addStatistic(
            String name, Class<T> type, String description, Function<Statistics, T> getter, T valueWhenStopped) {
        addAttribute(name, type, description, snapshot -> {
            Statistics statistics = snapshot.getStatistics();
            return statistics == null ? valueWhenStopped : getter.apply(statistics);
        });
    }

    private void addInt(String name, String description, ToIntFunction<Statistics> getter) {
        addStatistic(name, int.class, description, getter::applyAsInt, 0);
    }

    private void addLong(String name, String description, ToLongFunction<Statistics> getter) {
        addStatistic(name, long.class, description, getter::applyAsLong, 0L);
    }

    private void addMillis(String name, String description, Function<Statistics, Duration> getter) {
        addLong(name, description, statistics -> getter.apply(statistics).toMillis());
    }

    private void addSetting(Setting<?> setting) {
        Class<?> type = readSetting(setting, Settings.defaults()).getClass();
        String typeName = Map.<Class<?>, String>of(Integer.class, "int", Long.class, "long", Boolean.class, "boolean")
                .getOrDefault(type, type.getName());
        String description = setting.description() + (setting.type() == Duration.class ? " In milliseconds." : "");
        definitions.put(
                setting.name(),
                new AttributeDefinition(
                        new MBeanAttributeInfo(setting.name(), typeName, description, true, setting.isLive(), false),
                        snapshot -> readSetting(setting, snapshot.settings)));
    }

    private Object readSetting(Setting<?> setting, Settings settings) {
        Object value = settings.get(setting);
        if (setting == Setting.MAX_IDLE_TIME) {
            return executor.getMaxIdleTime();
        }
        if (value instanceof Duration time) {
            return time.toMillis();
        }
        return value instanceof List ? settings.format(setting) : value;
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        return getDefinition(name).getter.apply(new Snapshot());
    }

    private AttributeDefinition getDefinition(String name) throws AttributeNotFoundException {
        AttributeDefinition definition = definitions.get(name);
        if (definition == null) {
            throw new AttributeNotFoundException(Strings.quote(name) + " is unknown; the nearest is "
                    + Strings.findNearest(name, definitions.keySet()));
        }
        return definition;
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        Snapshot snapshot = new Snapshot();
        AttributeList found = new AttributeList();
        for (String name : names) {
            AttributeDefinition definition = definitions.get(name);
            if (definition != null) {
                found.add(new Attribute(name, definition.getter.apply(snapshot)));
            }
        }
        return found;
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        if (!getDefinition(attribute.getName()).info.isWritable()) {
            throw new AttributeNotFoundException(attribute.getName() + " is read-only");
        }
        applyChanges(List.of(attribute));
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        applyChanges(attributes.asList());
        return getAttributes(
                attributes.asList().stream().map(Attribute::getName).toArray(String[]::new));
    }

    private void applyChanges(List<Attribute> changes) {
        executor.update(settings -> {
            Settings changed = settings;
            for (Attribute change : changes) {
                if (change.getValue() == null) {
                    throw new IllegalArgumentException(Strings.quote(change.getName()) + " needs a value");
                }
                changed = changed.with(change.getName(), change.getValue().toString());
            }
            return changed;
        });
    }

    @Override
    public Object invoke(String operation, Object @Nullable [] arguments, String @Nullable [] signature)
            throws ReflectionException {
        if (operation.equals(THREAD_REPORT)) {
            return executor.surgeExecutor()
                    .map(SurgeExecutor::threadReport)
                    .map(Object::toString)
                    .orElse("not started");
        }
        if (operation.equals(CONFIGURE) && arguments != null && arguments.length == 1) {
            applyChanges(JmxAssignmentParser.parse(String.valueOf(arguments[0])));
            return executor.givenSettings().toString();
        }
        throw new ReflectionException(new NoSuchMethodException(Strings.quote(operation)));
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        String stringType = String.class.getName();
        MBeanParameterInfo[] assignments = {
            new MBeanParameterInfo("settings", stringType, "For example: maxThreads=400 maxQueueWait=500ms")
        };
        MBeanOperationInfo[] operations = {
            new MBeanOperationInfo(
                    CONFIGURE,
                    "Changes several settings, all or none",
                    assignments,
                    stringType,
                    MBeanOperationInfo.ACTION),
            new MBeanOperationInfo(
                    THREAD_REPORT,
                    "Groups the busy threads by the application frame they are in",
                    null,
                    stringType,
                    MBeanOperationInfo.INFO)
        };
        return new MBeanInfo(
                executor.getClass().getName(),
                "A Surgepool executor",
                definitions.values().stream().map(AttributeDefinition::info).toArray(MBeanAttributeInfo[]::new),
                null,
                operations,
                null);
    }
}
