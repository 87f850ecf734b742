package io.surgepool.tomcat.internal.request;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.admission.Admission;
import io.surgepool.internal.admission.AdmissionConfig;
import io.surgepool.internal.admission.AdmissionController;
import io.surgepool.internal.admission.Flow;
import io.surgepool.internal.admission.Permit;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.internal.bridge.RequestSource;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.tomcat.internal.coyote.Http2Connection;
import io.surgepool.tomcat.internal.dispatch.MaintenanceTimer;
import io.surgepool.tomcat.internal.dispatch.OverflowThreads;
import io.surgepool.tomcat.internal.dispatch.TaskDispatcher;
import io.surgepool.tomcat.internal.dispatch.TaskPump;
import io.surgepool.tomcat.internal.request.SuspendedRequest.Outcome;
import io.surgepool.tomcat.internal.route.ResolvedRoute;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Connects one pool or partition to its {@link AdmissionController}. A suspended request stays in the controller's
 * queue, where it can be reordered or rejected, until a thread is ready for it: a {@link TaskPump} takes the request
 * and its permit on the thread that then runs it. So the pool alone divides threads among partitions and other tasks.
 *
 * <p>Invariant: after each enqueue and each release the pumps are signalled. The timer signals them too, because a
 * limit can rise with no such event.
 */
public final class RequestAdmission implements RequestSource {
    private static final int MAX_NEVER_SHED_PATHS = 100;
    private static final long RESOURCE_CHECK_PERIOD_NANOS = 40_000_000;

    private final SurgeExecutor executor;
    private final ExecutorControl control;
    private final TaskDispatcher dispatcher;
    private final OverflowThreads overflow;
    private final MaintenanceTimer timer;
    private final Supplier<List<Connector>> connectors;
    private final AdmissionController controller;
    private final ResourceLimits resources;
    private final TaskPump pump;
    private final TaskPump exemptPump;
    private final CpuMonitor cpu;
    private volatile boolean draining;
    private volatile boolean closed;
    private AdmissionConfig config;
    private List<String> builtInNeverShedPaths = List.of();
    private long lastResourceCheckNanos = System.nanoTime();

    public RequestAdmission(
            SurgeExecutor executor,
            ExecutorControl control,
            TaskDispatcher dispatcher,
            OverflowThreads overflow,
            MaintenanceTimer timer,
            Supplier<List<Connector>> connectors) {
        this.executor = executor;
        this.control = control;
        this.dispatcher = dispatcher;
        this.overflow = overflow;
        this.timer = timer;
        this.connectors = connectors;
        this.config = readConfig(executor.settings(), control, connectors.get());
        AdmissionController created = new AdmissionController(executor.getName(), config, System.nanoTime());
        this.controller = created;
        this.cpu = CpuMonitor.createForProcess(() -> created.getRoutesByThread().keySet());
        ResourceLimits limits = new ResourceLimits(created, overflow);
        this.resources = limits;
        this.pump = new TaskPump(
                executor,
                created::hasAdmissibleRequest,
                () -> toTask(created, limits, created.poll(System.nanoTime())));
        this.exemptPump = new TaskPump(
                overflow,
                created::hasAdmissibleExemptRequest,
                () -> toTask(created, limits, created.pollExempt(System.nanoTime())));
    }

    private static AdmissionConfig readConfig(Settings settings, ExecutorControl control, List<Connector> connectors) {
        int maxConnections = connectors.stream()
                .mapToInt(connector -> connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol
                        ? protocol.getMaxConnections()
                        : -1)
                .filter(limit -> limit > 0)
                .min()
                .orElse(Integer.MAX_VALUE);
        return new AdmissionConfig(settings, control.getMaxConcurrency(), maxConnections);
    }

    private static @Nullable Runnable toTask(
            AdmissionController controller, ResourceLimits resources, @Nullable Admission admission) {
        if (admission == null) {
            return null;
        }
        SuspendedRequest request = (SuspendedRequest) admission.request();
        return () -> {
            resources.remove(request);
            request.resume(
                    new Outcome.Run(admission.permit(), Thread.currentThread()),
                    () -> controller.cancel(admission.permit()));
        };
    }

    /** Applies the executor's current settings and the connectors' limits. */
    public synchronized void reconfigure() {
        Settings settings = executor.settings();
        List<String> neverShed = Stream.concat(
                        settings.get(Setting.NEVER_SHED).stream(), builtInNeverShedPaths.stream())
                .distinct()
                .limit(MAX_NEVER_SHED_PATHS)
                .toList();
        AdmissionConfig current = readConfig(
                builtInNeverShedPaths.isEmpty() ? settings : settings.with(Setting.NEVER_SHED, neverShed),
                control,
                connectors.get());
        dispatcher.setQueueBounded(current.settings().get(Setting.MAX_QUEUE_SIZE) != Setting.UNBOUNDED);
        if (!current.equals(config)) {
            config = current;
            controller.configure(current);
            signalPumps();
        }
    }

    /** Sets the paths that count as {@code neverShed} beside the user's. */
    public synchronized void setBuiltInNeverShedPaths(List<String> paths) {
        builtInNeverShedPaths = List.copyOf(paths);
        reconfigure();
    }

    Executor getOverflowThreads() {
        return overflow;
    }

    Flow classify(ResolvedRoute route, long nowNanos) {
        return controller.classify(route.key(), route.path(), nowNanos);
    }

    /** Only a pool thread may run an ordinary request. */
    @Nullable
    Permit tryAcquire(Flow flow, boolean onPoolThread, long nowNanos) {
        Permit permit = onPoolThread ? controller.tryAcquire(flow, nowNanos) : null;
        return permit != null ? permit : controller.tryAcquireExempt(flow, nowNanos);
    }

    Permit acquireForContinuation(Flow flow) {
        return controller.acquireForContinuation(flow, System.nanoTime());
    }

    void recordStart(@Nullable Http2Connection upload, long waitNanos) {
        if (upload != null) {
            resources.addRunningUploads(upload, 1);
            // The connection's next uploads take its window while they are still in the task queue.
            if (control.isSaturated()) {
                resources.requestWideWindow(upload);
                timer.activate();
            }
        }
        control.recordQueueWait(waitNanos);
    }

    void recordEnd(Permit permit, @Nullable Http2Connection upload, long startNanos) {
        long nowNanos = System.nanoTime();
        release(permit, nowNanos);
        if (upload != null) {
            resources.addRunningUploads(upload, -1);
        }
        control.recordRunTime(nowNanos - startNanos);
    }

    void release(Permit permit, long nowNanos) {
        controller.release(permit, nowNanos);
        signalPumps();
    }

    /** Returns null if the request now waits, or else why it is rejected. */
    @Nullable
    RejectionReason enqueue(Flow flow, SuspendedRequest request, long nowNanos) {
        resources.add(request);
        RejectionReason reason = controller.enqueue(flow, request, nowNanos);
        if (reason != null) {
            resources.remove(request);
            control.signalRejection();
        }
        return reason;
    }

    /** Call after {@link #enqueue}, with no lock held. */
    void signalWaitingRequest() {
        if (closed) {
            close();
        }
        resources.enforceHeapLimit(System.nanoTime());
        signalPumps();
        timer.activate();
    }

    /** Removes a request whose connection has closed. */
    void remove(SuspendedRequest request) {
        resources.remove(request);
        controller.remove(request, System.nanoTime());
    }

    /** Sends the 503 on an overflow thread, because a slow client can block that. */
    void sendRejection(SuspendedRequest request, RejectionReason reason) {
        resources.recordRejection(request, reason);
        control.signalRejection();
        Runnable task = () -> request.resume(new Outcome.Reject(reason), () -> {});
        try {
            overflow.execute(task);
        } catch (RejectedExecutionException _) {
            dispatcher.executeWhenThreadIsFree(task);
        }
    }

    public void beginDrain() {
        draining = true;
    }

    boolean isDraining() {
        return draining;
    }

    /** Answers with 503 every request that is waiting or would have to wait. */
    public void close() {
        closed = true;
        controller.rejectAll(RejectionReason.SHUTDOWN, System.nanoTime());
    }

    private void signalPumps() {
        if (controller.getWaitingCount() > 0) {
            pump.signal();
            exemptPump.signal();
        }
    }

    /** The timer's step. Returns whether requests are waiting. */
    public boolean runMaintenance(long nowNanos) {
        controller.tick(control.isSaturated(), cpu.isSaturated(nowNanos), nowNanos);
        if (nowNanos - lastResourceCheckNanos >= RESOURCE_CHECK_PERIOD_NANOS) {
            lastResourceCheckNanos = nowNanos;
            reconfigure();
            resources.enforce(connectors.get(), nowNanos);
        }
        signalPumps();
        return controller.getWaitingCount() > 0;
    }

    public long getOldestWaitNanos(long nowNanos) {
        return controller.getOldestWaitNanos(nowNanos);
    }

    public int getWaitingCount() {
        return controller.getWaitingCount();
    }

    public int getRunningCount() {
        return controller.getRunningCount();
    }

    /** Returns the number of requests that have left the application, except those for {@code neverShed} paths. */
    public long getCompletedCount() {
        return controller.getCompletedCount();
    }

    @Override
    public boolean isServerTask(Runnable task) {
        return TaskDispatcher.isServerTask(task);
    }

    @Override
    public int getQueueSizeAdjustment() {
        return controller.getWaitingCount() - pump.getQueuedCount() - dispatcher.getPlaceholderCount();
    }

    @Override
    public long getRejectedCount(RejectionReason reason) {
        return controller.getRejectedCount(reason);
    }

    @Override
    public RequestStatistics getStatistics() {
        return controller.getStatistics(System.nanoTime());
    }

    @Override
    public Map<Thread, RouteKey> getRoutesByThread() {
        return controller.getRoutesByThread();
    }
}
