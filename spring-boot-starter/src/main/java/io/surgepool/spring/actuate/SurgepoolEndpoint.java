package io.surgepool.spring.actuate;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.monitor.Statistics;
import io.surgepool.monitor.ThreadReport;
import io.surgepool.tomcat.SharedExecutor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** {@code /actuator/surgepool}. It is read-only unless Actuator's access rules allow more. */
@Endpoint(id = "surgepool", defaultAccess = Access.READ_ONLY)
public class SurgepoolEndpoint {
    /** The running pools. */
    public record PoolsDescriptor(List<PoolDescriptor> pools) implements OperationResponseBody {}

    /** One pool. Its routes are in {@code statistics.requests}. */
    public record PoolDescriptor(
            String name, Map<String, String> settings, Statistics statistics, ThreadReport threadReport)
            implements OperationResponseBody {}

    private final Supplier<List<SharedExecutor>> pools;

    public SurgepoolEndpoint(Supplier<List<SharedExecutor>> pools) {
        this.pools = pools;
    }

    @ReadOperation
    public PoolsDescriptor readPools() {
        return new PoolsDescriptor(pools.get().stream()
                .flatMap(pool -> pool.surgeExecutor().stream())
                .map(SurgepoolEndpoint::describePool)
                .toList());
    }

    /** Returns null, which is status 404, if no running pool has that name. */
    @ReadOperation
    public @Nullable PoolDescriptor readPool(@Selector String pool) {
        return findPool(pool)
                .flatMap(SharedExecutor::surgeExecutor)
                .map(SurgepoolEndpoint::describePool)
                .orElse(null);
    }

    /** Changes the setting {@code name} until the application exits, and returns all settings. */
    @WriteOperation
    public Map<String, String> writeSetting(@Selector String pool, String name, String value) {
        try {
            SharedExecutor target = findPool(pool)
                    .orElseThrow(() -> new IllegalArgumentException("Unknown pool: use one of "
                            + pools.get().stream().map(SharedExecutor::getName).toList()));
            // Without hyphens, a property's name is the setting's.
            target.update(settings -> settings.with(name.replace("-", ""), value));
            return formatSettings(target.settings());
        } catch (IllegalArgumentException invalid) {
            String reason = String.valueOf(invalid.getMessage());
            throw new InvalidEndpointRequestException(reason, reason, invalid);
        }
    }

    private Optional<SharedExecutor> findPool(String name) {
        return pools.get().stream().filter(pool -> pool.getName().equals(name)).findFirst();
    }

    private static PoolDescriptor describePool(SurgeExecutor pool) {
        return new PoolDescriptor(
                pool.getName(), formatSettings(pool.settings()), pool.statistics(), pool.threadReport());
    }

    private static Map<String, String> formatSettings(Settings settings) {
        Map<String, String> values = new LinkedHashMap<>();
        Setting.all().stream()
                .filter(setting -> setting.appliesTo(Setting.Scope.POOL))
                .forEach(setting -> values.put(setting.name(), settings.format(setting)));
        return values;
    }
}
