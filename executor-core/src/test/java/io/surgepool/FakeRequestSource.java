package io.surgepool;

import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.internal.bridge.RequestSource;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.monitor.RouteStatistics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A request layer whose state a test sets. Instances of {@link ServerTask} are the server's tasks. */
final class FakeRequestSource implements RequestSource {
    final Map<RejectionReason, Long> rejected = new ConcurrentHashMap<>(RequestStatistics.NONE.rejected());
    final Map<Thread, RouteKey> routesByThread = new ConcurrentHashMap<>();
    final ExecutorControl control;
    volatile int queueSizeAdjustment;
    volatile Duration oldestWaiting = Duration.ZERO;
    volatile List<RouteStatistics> routes = List.of();

    interface ServerTask extends Runnable {}

    private FakeRequestSource(ExecutorControl control) {
        this.control = control;
    }

    static FakeRequestSource attachTo(SurgeExecutor executor) {
        FakeRequestSource source = new FakeRequestSource(ExecutorControl.of(executor));
        source.control.setRequestSource(source);
        return source;
    }

    void reject(RejectionReason reason, long count) {
        rejected.merge(reason, count, Long::sum);
        control.signalRejection();
    }

    @Override
    public boolean isServerTask(Runnable task) {
        return task instanceof ServerTask;
    }

    @Override
    public int getQueueSizeAdjustment() {
        return queueSizeAdjustment;
    }

    @Override
    public long getRejectedCount(RejectionReason reason) {
        return rejected.get(reason);
    }

    @Override
    public RequestStatistics getStatistics() {
        return new RequestStatistics(0, 0, Duration.ZERO, oldestWaiting, 0, Map.copyOf(rejected), routes);
    }

    @Override
    public Map<Thread, RouteKey> getRoutesByThread() {
        return routesByThread;
    }
}
