package io.surgepool.tomcat.internal.shutdown;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.tomcat.internal.coyote.Endpoints;
import io.surgepool.tomcat.internal.coyote.TomcatMember;
import io.surgepool.tomcat.internal.request.AdmissionAdapter;
import io.surgepool.tomcat.internal.request.RequestAdmission;
import io.surgepool.tomcat.internal.runtime.ExecutorRuntime;
import io.surgepool.tomcat.internal.support.ShutdownLog;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.apache.catalina.connector.Connector;

/** The drain of one pool and its partitions. It is polled by one thread. */
public final class PoolDrain {

    /** Leaves time for Tomcat to destroy the applications before a supervisor's usual 10 s have passed. */
    private static final long NO_PROGRESS_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** The work that a drain waits for. */
    private record Backlog(long running, long queued, long asyncRequests, long downloads) {
        long getTotal() {
            return running + queued + asyncRequests + downloads;
        }

        @Override
        public String toString() {
            return running + " running and " + queued + " queued task(s), " + asyncRequests
                    + " open async request(s) and " + downloads + " file download(s)";
        }
    }

    private final ExecutorRuntime pool;
    private final List<ExecutorRuntime> runtimes;
    private final List<Connector> connectors;
    private final List<RequestAdmission> admissions;
    private long lastProgressNanos = System.nanoTime();
    private long lastCompletedCount;
    private long minBacklog = Long.MAX_VALUE;

    /** {@code runtimes} holds the pool and its partitions. */
    public PoolDrain(ExecutorRuntime pool, List<ExecutorRuntime> runtimes) {
        this.pool = pool;
        this.runtimes = runtimes;
        this.connectors = runtimes.stream()
                .flatMap(runtime -> runtime.getConnectors().stream())
                .toList();
        this.admissions = runtimes.stream()
                .map(ExecutorRuntime::getAdmission)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Returns how long to keep serving before {@link #begin}. */
    Duration getShutdownDelay() {
        return pool.isDraining() ? Duration.ZERO : getSettings().get(Setting.SHUTDOWN_DELAY);
    }

    /** Closes the ports and ends keep-alive, unless an earlier drain has done so. */
    void begin() {
        if (!pool.tryBeginDrain()) {
            return;
        }
        admissions.forEach(RequestAdmission::beginDrain);
        for (Connector connector : connectors) {
            Endpoints.stopAccepting(connector);
            AdmissionAdapter adapter = AdmissionAdapter.find(connector);
            if (adapter != null) {
                adapter.disableKeepAlive();
            }
        }
        ShutdownLog.info("Surgepool " + pool.getExecutor() + " stops accepting connections and drains " + readBacklog()
                + ", for up to " + getSettings().format(Setting.DRAIN_TIMEOUT));
    }

    /** Returns whether the drain is over, because nothing is left or because the rest has been cut off. */
    boolean tryFinish() {
        long backlog = readBacklog().getTotal();
        // Work moves between the counts while they are read: an async request leaves a task, and a task may begin one.
        if (backlog == 0 && readBacklog().getTotal() == 0) {
            return true;
        }
        long nowNanos = System.nanoTime();
        long completedCount = sum(admissions, RequestAdmission::getCompletedCount);
        if (backlog < minBacklog || completedCount != lastCompletedCount) {
            minBacklog = Math.min(minBacklog, backlog);
            lastCompletedCount = completedCount;
            lastProgressNanos = nowNanos;
        }
        if (pool.getRemainingDrainNanos() == 0) {
            cutOff("reached drainTimeout");
            return true;
        }
        if (!getSettings().isGiven(Setting.DRAIN_TIMEOUT)
                && nowNanos - lastProgressNanos >= NO_PROGRESS_TIMEOUT_NANOS) {
            cutOff("completed nothing for " + TimeUnit.NANOSECONDS.toSeconds(NO_PROGRESS_TIMEOUT_NANOS)
                    + " s of its drain");
            return true;
        }
        return false;
    }

    boolean isIdle() {
        return TomcatMember.Feature.DRAIN.isAvailable() && readBacklog().getTotal() == 0;
    }

    void cutOff(String cause) {
        if (pool.tryMarkCutOff()) {
            ShutdownLog.warn("Surgepool " + pool.getExecutor() + " " + cause + " and cuts off " + readBacklog());
        }
        runtimes.forEach(ExecutorRuntime::tryMarkCutOff);
        admissions.forEach(RequestAdmission::close);
    }

    /** Returns whether responses such as 503s may still be on their way. */
    boolean hasOverflowTasks() {
        return sum(runtimes, ExecutorRuntime::getOverflowTaskCount) > 0;
    }

    private Backlog readBacklog() {
        SurgeExecutor executor = pool.getExecutor();
        long waiting = sum(admissions, RequestAdmission::getWaitingCount);
        long queued = executor.getQueueSize();
        // A request can also run on an overflow thread.
        long running =
                Math.max(executor.getSubmittedCount() - queued, sum(admissions, RequestAdmission::getRunningCount));
        // To Tomcat a suspended request is async.
        long asyncRequests = Math.max(0, sum(connectors, Endpoints::countAsyncRequests) - waiting);
        return new Backlog(running, queued, asyncRequests, sum(connectors, Endpoints::countFileDownloads));
    }

    private Settings getSettings() {
        return pool.getExecutor().settings();
    }

    private static <T> long sum(List<T> items, ToLongFunction<T> count) {
        return items.stream().mapToLong(count).sum();
    }
}
