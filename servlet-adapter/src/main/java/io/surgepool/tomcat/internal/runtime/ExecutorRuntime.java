package io.surgepool.tomcat.internal.runtime;

import io.surgepool.Rejection;
import io.surgepool.SurgeBuilder;
import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.tomcat.internal.coyote.ConnectorTasks;
import io.surgepool.tomcat.internal.coyote.TomcatMember;
import io.surgepool.tomcat.internal.dispatch.MaintenanceTimer;
import io.surgepool.tomcat.internal.dispatch.OverflowThreads;
import io.surgepool.tomcat.internal.dispatch.TaskDispatcher;
import io.surgepool.tomcat.internal.dispatch.TaskPump;
import io.surgepool.tomcat.internal.request.AdmissionAdapter;
import io.surgepool.tomcat.internal.request.RequestAdmission;
import io.surgepool.tomcat.internal.support.ShutdownLog;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.catalina.connector.Connector;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/**
 * One pool or partition between its start and its stop: the executor, its dispatcher and, with the listener, its
 * request admission.
 *
 * <p>States only advance: running, perhaps draining, perhaps cut off, closed.
 */
public final class ExecutorRuntime {
    private static final Duration TERMINATION_TIMEOUT = Duration.ofSeconds(1);
    private static final ClassLoader TOMCAT_LOADER = SocketWrapperBase.class.getClassLoader();

    private final SurgeExecutor executor;
    private final OverflowThreads overflow = new OverflowThreads(TOMCAT_LOADER);
    private final MaintenanceTimer timer;
    private final TaskDispatcher dispatcher;
    private final @Nullable RequestAdmission admission;
    private final Supplier<List<Connector>> connectors;
    private final AtomicReference<@Nullable Long> drainStartNanos = new AtomicReference<>();
    private final AtomicBoolean cutOff = new AtomicBoolean();

    private ExecutorRuntime(
            SurgeBuilder builder,
            Function<SurgeBuilder, SurgeExecutor> build,
            boolean admitsRequests,
            Supplier<List<Connector>> connectors) {
        this.connectors = connectors;
        executor = build.apply(
                builder.triage(TaskDispatcher.createTriage(admitsRequests)).rejectionHandler(this::handleRejection));
        ExecutorControl control = ExecutorControl.of(executor);
        timer = new MaintenanceTimer(executor.getName(), TOMCAT_LOADER);
        TaskDispatcher tasks = new TaskDispatcher(executor, control, overflow, timer, admitsRequests);
        dispatcher = tasks;
        if (admitsRequests) {
            RequestAdmission requests = new RequestAdmission(executor, control, tasks, overflow, timer, connectors);
            admission = requests;
            control.setRequestSource(requests);
            control.addConfigurationListener(requests::reconfigure);
            requests.reconfigure();
            timer.addStep(requests::runMaintenance);
            timer.addStep(nowNanos -> tasks.updateState(requests.getOldestWaitNanos(nowNanos), nowNanos));
            timer.activate();
        } else {
            admission = null;
            timer.addStep(nowNanos -> tasks.updateState(0, nowNanos));
        }
    }

    /** Starts a pool. {@code connectors} gives those that currently run on it. */
    public static ExecutorRuntime startPool(
            SurgeBuilder builder, boolean hasListener, Supplier<List<Connector>> connectors) {
        TomcatMember.warnAboutMissingMembers();
        return new ExecutorRuntime(
                builder.contextClassLoader(TOMCAT_LOADER),
                SurgeBuilder::build,
                hasListener && AdmissionAdapter.isSupported(),
                connectors);
    }

    public ExecutorRuntime startPartition(SurgeBuilder builder, Supplier<List<Connector>> partitionConnectors) {
        return new ExecutorRuntime(
                builder, configured -> configured.buildPartitionOf(executor), admission != null, partitionConnectors);
    }

    public SurgeExecutor getExecutor() {
        return executor;
    }

    public @Nullable RequestAdmission getAdmission() {
        return admission;
    }

    public List<Connector> getConnectors() {
        return connectors.get();
    }

    public void execute(Runnable task) {
        dispatcher.execute(task);
    }

    private void handleRejection(Runnable task, Rejection rejection) {
        // The pool keeps trying to start a thread for a queued task.
        boolean queued = rejection.reason() == Rejection.Reason.NO_THREAD
                && TaskDispatcher.isServerTask(task)
                && executor.getQueue().force(task);
        if (!queued) {
            throw rejection.toException();
        }
    }

    /** Returns the number of tasks that are queued or running on overflow threads. */
    public int getOverflowTaskCount() {
        return dispatcher.getOverflowTaskCount();
    }

    /** Starts the drain's clock. Returns false if it had started already. */
    public boolean tryBeginDrain() {
        return drainStartNanos.compareAndSet(null, System.nanoTime());
    }

    public boolean isDraining() {
        return drainStartNanos.get() != null;
    }

    /** Ends the drain's time. Returns true for the one caller that must log what is cut off. */
    public boolean tryMarkCutOff() {
        return cutOff.compareAndSet(false, true);
    }

    /** Returns what is left of {@code drainTimeout}, at its current value. */
    public long getRemainingDrainNanos() {
        long timeoutNanos = executor.settings().get(Setting.DRAIN_TIMEOUT).toNanos();
        Long startNanos = drainStartNanos.get();
        long elapsedNanos = startNanos == null ? 0 : System.nanoTime() - startNanos;
        return cutOff.get() ? 0 : Math.max(0, timeoutNanos - elapsedNanos);
    }

    /** Stops the executor, after what is left of {@code drainTimeout} if {@code mayWait}. */
    public void close(boolean mayWait) {
        if (admission != null) {
            admission.close();
        }
        SurgeExecutor.CutOff stopped = executor.stop(Duration.ofNanos(mayWait ? getRemainingDrainNanos() : 0));
        timer.close();
        if (stopped.interrupted() + stopped.notRun().size() > 0 && tryMarkCutOff()) {
            ShutdownLog.warn(
                    "Surgepool " + executor + " stopped: " + stopped.interrupted() + " running task(s) interrupted, "
                            + stopped.notRun().stream()
                                    .filter(task -> !(task instanceof TaskPump))
                                    .count() + " queued not run");
        }
        stopped.notRun().forEach(ConnectorTasks::discard);
        dispatcher.discardContinuations();
        try {
            // Or a 503 could still be using its connector when Tomcat destroys that.
            overflow.stop(TERMINATION_TIMEOUT);
            executor.awaitTermination(TERMINATION_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
