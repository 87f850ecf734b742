package io.surgepool.tomcat;

import io.surgepool.SurgeBuilder;
import io.surgepool.config.Setting;
import io.surgepool.internal.util.Strings;
import io.surgepool.tomcat.internal.runtime.ExecutorRuntime;
import java.util.Arrays;
import java.util.List;
import org.apache.catalina.Executor;
import org.apache.catalina.Service;

/**
 * A named part of a {@link SharedExecutor} in the same Service, for a connector or for background work. Its reserve
 * is always there for it, and it borrows free threads up to its {@code maxThreads}. Needs the {@link SurgeListener}.
 *
 * <pre>{@code
 * <Executor className="io.surgepool.tomcat.Partition" name="admin" pool="web" reservedThreads="2" maxThreads="20"/>
 * }</pre>
 */
public final class Partition extends ManagedExecutor {
    private volatile String pool = "";

    public Partition() {
        super(Setting.Scope.PARTITION);
    }

    /** Returns the name of the pool whose threads this partition uses. */
    public String getPool() {
        return pool;
    }

    /** Names the pool whose threads this partition uses. It cannot change while the partition runs. */
    public void setPool(String pool) {
        setIdentity("pool", pool, checked -> this.pool = checked);
    }

    @Override
    ExecutorRuntime startRuntime(SurgeBuilder configured) {
        return findPool().open().startPartition(configured, this::findConnectors);
    }

    SharedExecutor findPool() {
        Service service = getService();
        List<Executor> pools = service == null
                ? List.of()
                : Arrays.stream(service.findExecutors())
                        .filter(SharedExecutor.class::isInstance)
                        .toList();
        return (SharedExecutor) pools.stream()
                .filter(each -> each.getName().equals(pool))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("pool=" + Strings.quote(pool)
                        + " is not a SharedExecutor of this Service: use one of "
                        + pools.stream().map(Executor::getName).toList()));
    }
}
