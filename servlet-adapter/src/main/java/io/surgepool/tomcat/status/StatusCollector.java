package io.surgepool.tomcat.status;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.monitor.Statistics;
import io.surgepool.monitor.ThreadReport;
import io.surgepool.tomcat.ManagedExecutor;
import io.surgepool.tomcat.Partition;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.Surgepool;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.coyote.AbstractProtocol;
import org.jspecify.annotations.Nullable;

/** Collects the page's data. The records define the JSON's layout. No value comes from a request. */
final class StatusCollector {
    /** Identity hash codes can repeat from one process to the next. */
    private static final String INSTANCE_ID_PREFIX = UUID.randomUUID() + "-";

    record ServerStatus(long time, List<ExecutorStatus> pools, List<String> otherConnectors) {}

    /** A pool or a partition. {@code instanceId} changes at each start; it and the statistics are null if stopped. */
    record ExecutorStatus(
            String service,
            String name,
            @Nullable String instanceId,
            List<String> connectors,
            @Nullable Statistics statistics,
            List<SettingStatus> settings,
            List<ExecutorStatus> partitions) {}

    record SettingStatus(String name, String value, boolean given, String defaultValue, String description) {}

    record ServerThreadReport(long time, List<PoolThreadReport> pools) {}

    record PoolThreadReport(
            String service,
            String name,
            List<ThreadReport.Group> groups,
            @Nullable String instanceId) {}

    private final Server server;

    StatusCollector(Server server) {
        this.server = server;
    }

    ServerStatus collectStatus() {
        List<String> otherConnectors = Arrays.stream(server.findServices())
                .flatMap(service -> listConnectors(service, null))
                .toList();
        return new ServerStatus(
                System.currentTimeMillis(), mapPools(StatusCollector::collectExecutorStatus), otherConnectors);
    }

    ServerThreadReport collectThreadReport() {
        return new ServerThreadReport(System.currentTimeMillis(), mapPools(StatusCollector::collectPoolThreadReport));
    }

    private <T> List<T> mapPools(BiFunction<Service, ManagedExecutor, T> mapper) {
        return Arrays.stream(server.findServices())
                .flatMap(service -> Surgepool.executorsOf(service).stream()
                        .filter(SharedExecutor.class::isInstance)
                        .map(pool -> mapper.apply(service, pool)))
                .toList();
    }

    private static PoolThreadReport collectPoolThreadReport(Service service, ManagedExecutor pool) {
        Optional<SurgeExecutor> running = pool.surgeExecutor();
        List<ThreadReport.Group> groups = running.stream()
                .flatMap(executor -> executor.threadReport().groups().stream())
                .filter(group -> !isCollectorThread(group))
                .toList();
        return new PoolThreadReport(
                service.getName(),
                pool.getName(),
                groups,
                running.map(StatusCollector::getInstanceId).orElse(null));
    }

    private static boolean isCollectorThread(ThreadReport.Group group) {
        return group.stack().stream().anyMatch(frame -> frame.contains(StatusCollector.class.getName()));
    }

    private static ExecutorStatus collectExecutorStatus(Service service, ManagedExecutor executor) {
        Optional<SurgeExecutor> running = executor.surgeExecutor();
        return new ExecutorStatus(
                service.getName(),
                executor.getName(),
                running.map(StatusCollector::getInstanceId).orElse(null),
                listConnectors(service, executor).toList(),
                running.map(SurgeExecutor::statistics).orElse(null),
                collectSettings(executor),
                Surgepool.executorsOf(service).stream()
                        .filter(other -> executor instanceof SharedExecutor
                                && other instanceof Partition partition
                                && partition.getPool().equals(executor.getName()))
                        .map(partition -> collectExecutorStatus(service, partition))
                        .toList());
    }

    private static String getInstanceId(SurgeExecutor executor) {
        return INSTANCE_ID_PREFIX + Integer.toHexString(System.identityHashCode(executor));
    }

    private static List<SettingStatus> collectSettings(ManagedExecutor executor) {
        Setting.Scope scope = executor instanceof Partition ? Setting.Scope.PARTITION : Setting.Scope.POOL;
        Settings effective = executor.settings();
        Settings explicit = executor.givenSettings();
        return Setting.all().stream()
                .filter(setting -> setting.appliesTo(scope))
                .map(setting -> new SettingStatus(
                        setting.name(),
                        effective.format(setting),
                        explicit.isGiven(setting),
                        Settings.defaults().format(setting),
                        setting.description()))
                .toList();
    }

    /** Names the connectors that run on {@code executor}, or, for null, those that do not run on Surgepool. */
    private static Stream<String> listConnectors(Service service, @Nullable ManagedExecutor executor) {
        return Arrays.stream(service.findConnectors())
                .filter(connector -> Surgepool.findExecutor(connector) == executor)
                .map(connector -> connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol
                        ? protocol.getName().replace("\"", "")
                        : connector.toString());
    }
}
