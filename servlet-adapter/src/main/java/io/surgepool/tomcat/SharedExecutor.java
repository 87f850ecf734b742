package io.surgepool.tomcat;

import io.surgepool.SurgeBuilder;
import io.surgepool.config.Setting;
import io.surgepool.tomcat.internal.runtime.ExecutorRuntime;
import java.util.Arrays;
import java.util.List;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Service;

/**
 * Surgepool in place of Tomcat's shared executor.
 *
 * <pre>{@code
 * <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" maxThreads="200"/>
 * <Connector port="8080" executor="web"/>
 * }</pre>
 */
public final class SharedExecutor extends ManagedExecutor {

    public SharedExecutor() {
        super(Setting.Scope.POOL);
    }

    @Override
    ExecutorRuntime startRuntime(SurgeBuilder configured) {
        return ExecutorRuntime.startPool(configured, hasListener(), this::findConnectors);
    }

    @Override
    protected void startInternal() throws LifecycleException {
        super.startInternal();
        // After a restart of this executor alone, its partitions need the new pool.
        getPartitions().stream().filter(each -> each.getState().isAvailable()).forEach(Partition::open);
    }

    @Override
    void closeRuntime() {
        super.closeRuntime();
        getPartitions().forEach(Partition::closeRuntime);
    }

    /**
     * Interrupts running tasks and cancels queued ones, with no drain. Tasks are rejected until this executor has been
     * stopped and started again.
     */
    public void terminateNow() {
        closeRuntime(false);
        getPartitions().forEach(Partition::closeRuntime);
    }

    /** Returns the partitions of this pool, in the order of their declaration. */
    public List<Partition> getPartitions() {
        Service service = getService();
        return service == null
                ? List.of()
                : Arrays.stream(service.findExecutors())
                        .filter(Partition.class::isInstance)
                        .map(Partition.class::cast)
                        .filter(partition -> partition.getPool().equals(getName()))
                        .toList();
    }
}
