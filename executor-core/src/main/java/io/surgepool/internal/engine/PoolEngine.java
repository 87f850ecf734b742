package io.surgepool.internal.engine;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.diagnostics.StatisticsCollector;
import io.surgepool.internal.diagnostics.StuckTaskDetector;
import io.surgepool.internal.partition.ExpiryHandler;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.partition.PoolLimits;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue.Outcome;
import io.surgepool.internal.queue.DecoratedTask;
import io.surgepool.internal.tuning.DispatchTuning;
import io.surgepool.internal.util.PoolLogger;
import io.surgepool.internal.util.Strings;
import io.surgepool.internal.util.Ticker;
import io.surgepool.internal.worker.Worker;
import io.surgepool.internal.worker.WorkerRegistry;
import io.surgepool.internal.worker.WorkerSignaler;
import io.surgepool.internal.worker.WorkerThreadFactory;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Constructs the components of one pool, and changes what they all depend on: settings, partitions and the run state.
 * The components reach it only through the callbacks that the constructor passes.
 *
 * <p>Those changes are serialized by this object's lock. Each is validated before any part of it is published, and is
 * followed by {@link #signalStateChange}. No task of an open partition takes the lock.
 */
public final class PoolEngine {
    public final PartitionScheduler scheduler;
    public final DispatchTuning tuning;
    public final WorkerSignaler signaler;
    public final MaintenanceLoop maintenanceLoop;
    final WorkerRegistry registry;
    final Ticker ticker;

    private final PartitionQueue root;
    private final Environment environment;
    private final WorkerThreadFactory defaultThreads;
    private final ThreadFactory workerThreads;
    private final StuckTaskDetector stuckTasks;
    private final LongUnaryOperator enqueueClock;

    public PoolEngine(
            PartitionQueue root,
            @Nullable ThreadFactory threadFactory,
            @Nullable ClassLoader classLoader,
            Environment environment) {
        if (root.getExplicitSettings().requireScope(Setting.Scope.POOL).get(Setting.VIRTUAL_THREADS)
                && threadFactory != null) {
            throw new IllegalArgumentException("virtualThreads=\"true\" cannot be combined with a thread factory");
        }
        this.root = root;
        this.environment = environment;
        ticker = environment.ticker();
        defaultThreads = new WorkerThreadFactory(root::getSettings, classLoader);
        workerThreads = Objects.requireNonNullElse(threadFactory, defaultThreads);
        scheduler = new PartitionScheduler(root, this::tryTerminate);
        tuning = new DispatchTuning(
                scheduler, ticker, environment.cores(), timer -> startTimer("short-tasks", timer), this::wakeWorker);
        enqueueClock = tuning::getEnqueueTimeNanos;
        registry = new WorkerRegistry(
                scheduler, ticker, this::createWorkerThread, this::tryTerminate, this::unparkMaintenanceLoop);
        signaler = new WorkerSignaler(scheduler, registry, tuning);
        stuckTasks = new StuckTaskDetector(ticker);
        Executor reportExecutor = environment.reportExecutorFactory().apply(task -> createDaemonThread("report", task));
        maintenanceLoop = new MaintenanceLoop(
                scheduler, registry, signaler, stuckTasks, reportExecutor, ticker, this::tryTerminate);
    }

    public void start() {
        startTimer("maintenance", maintenanceLoop);
        signalStateChange();
    }

    private void startTimer(String role, Runnable timer) {
        environment.timerStarter().accept(createDaemonThread(role, timer));
    }

    private Thread createDaemonThread(String role, Runnable task) {
        return defaultThreads.newDaemonThread("surgepool-" + role + "-" + root.name, task);
    }

    private Thread createWorkerThread() {
        Worker worker = new Worker(scheduler, registry, signaler, tuning, ticker, this::tryTerminate);
        return Objects.requireNonNull(workerThreads.newThread(worker), "the thread factory returned null");
    }

    private void wakeWorker() {
        signaler.wakeWorker();
    }

    private void unparkMaintenanceLoop() {
        maintenanceLoop.unparkThread();
    }

    public StatisticsCollector createCollector(PartitionQueue partition) {
        return new StatisticsCollector(scheduler, registry, stuckTasks, ticker, partition);
    }

    /** Submits the task if a permit or queue capacity is free. */
    public Outcome submit(PartitionQueue partition, Runnable task) {
        return submit(partition, task, scheduler.getMaxInFlight(partition));
    }

    /** Appends the task and signals a worker, unless {@code maxInFlight} tasks are queued or running. */
    public Outcome submit(PartitionQueue partition, Runnable task, long maxInFlight) {
        Outcome outcome = partition.tasks.offer(task, maxInFlight, enqueueClock);
        if (outcome == Outcome.ACCEPTED) {
            signalTaskQueued();
        }
        return outcome;
    }

    public void signalTaskQueued() {
        maintenanceLoop.wakeIfIdle();
        signaler.signal();
    }

    /** Returns why threads fail to start, if no thread is alive to run a queued task. */
    public @Nullable Throwable getStartFailure() {
        return registry.getStartFailure();
    }

    public void updateSettings(PartitionQueue target, UnaryOperator<Settings> update) {
        String changes;
        synchronized (this) {
            Settings before = target.getSettings();
            Settings explicit = update.apply(target.getExplicitSettings())
                    .requireScope(target.isRoot() ? Setting.Scope.POOL : Setting.Scope.PARTITION);
            Settings poolSettings = target.isRoot() ? explicit : root.getExplicitSettings();
            SettingsValidator.requireOnlyLiveChanges(root.getSettings(), poolSettings);
            SettingsValidator.requireReservationsFit(scheduler, poolSettings, target.name, explicit);
            for (PartitionQueue partition : scheduler.getPartitions()) {
                partition.configure(partition == target ? explicit : partition.getExplicitSettings(), poolSettings);
            }
            PoolLimits limits = PoolLimits.of(poolSettings);
            scheduler.setLimits(root.isClosed() ? limits.toShutdownLimits() : limits);
            changes = describeChanges(before, target.getSettings());
        }
        signalStateChange();
        notifyConfigurationListeners();
        if (!changes.isEmpty()) {
            target.logger.log(Level.INFO, "changed " + changes, null);
        }
    }

    private static String describeChanges(Settings before, Settings after) {
        return Setting.all().stream()
                .filter(setting -> !before.get(setting).equals(after.get(setting)))
                .map(setting -> setting + " from " + Strings.quote(before.format(setting)) + " to "
                        + Strings.quote(after.format(setting)))
                .collect(Collectors.joining(", "));
    }

    public PartitionQueue addPartition(String name, ChunkedTaskQueue tasks, Settings explicit, ExpiryHandler handler) {
        PartitionQueue partition;
        synchronized (this) {
            if (root.isClosed()) {
                throw new IllegalStateException(root + " is shut down");
            }
            if (scheduler.getPartitions().stream().anyMatch(other -> other.name.equals(name))) {
                throw new IllegalArgumentException(root + " already uses the name " + Strings.quote(name));
            }
            Settings poolSettings = root.getExplicitSettings();
            SettingsValidator.requireReservationsFit(
                    scheduler, poolSettings, name, explicit.requireScope(Setting.Scope.PARTITION));
            partition = new PartitionQueue(name, tasks, explicit, poolSettings, handler, environment.cores());
            scheduler.add(partition);
        }
        scheduler.incrementRevision();
        maintenanceLoop.unparkThread();
        notifyConfigurationListeners();
        return partition;
    }

    private void notifyConfigurationListeners() {
        for (PartitionQueue partition : scheduler.getPartitions()) {
            for (Runnable listener : partition.configurationListeners) {
                try {
                    listener.run();
                } catch (RuntimeException failure) {
                    PoolLogger.reportUncaught(failure);
                }
            }
        }
    }

    public void renewThreads() {
        registry.incrementGeneration();
        scheduler.incrementRevision();
        signaler.idleWorkers.unparkAll();
    }

    /** Makes every waiting thread read the new state. */
    private void signalStateChange() {
        scheduler.incrementRevision();
        signaler.idleWorkers.unparkAll();
        signaler.startSpareWorkers();
        signaler.signal();
        scheduler.wakeProducers();
        maintenanceLoop.unparkThread();
    }

    public void shutdown(PartitionQueue target) {
        synchronized (this) {
            scheduler.getScope(target).forEach(PartitionQueue::close);
            if (target.isRoot()) {
                scheduler.setLimits(scheduler.getLimits().toShutdownLimits());
            }
        }
        signalStateChange();
        tryTerminate();
    }

    /** Shuts down, moves the queued tasks to {@code notRun}, and returns how many running tasks it interrupted. */
    public int shutdownNow(PartitionQueue target, List<Runnable> notRun) {
        shutdown(target);
        for (PartitionQueue partition : scheduler.getScope(target)) {
            for (Runnable task = partition.tasks.take(null); task != null; task = partition.tasks.take(null)) {
                scheduler.recordRemoval(partition);
                notRun.add(DecoratedTask.unwrap(task));
            }
        }
        int interruptedCount = 0;
        for (PartitionQueue partition : scheduler.getScope(target)) {
            partition.abort();
            interruptedCount += registry.interruptWorkers(partition);
        }
        return interruptedCount;
    }

    /** Terminates the partitions that are closed and empty, and the pool after its last thread. Does not throw. */
    private void tryTerminate() {
        try {
            if (scheduler.isPartitioned()) {
                scheduler.getPartitions().stream()
                        .filter(partition -> !partition.isRoot() && partition.isDrained())
                        .forEach(this::terminatePartition);
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // The retry calls this method again.
            registry.beginBackoff();
        }
        if (root.isClosed() && !scheduler.isPartitioned() && root.isDrained() && registry.tryMarkTerminated()) {
            root.termination.countDown();
            maintenanceLoop.unparkThread();
            tuning.shortTaskMode.unparkThread();
        }
    }

    private void terminatePartition(PartitionQueue partition) {
        // Atomic, so that a thread which has seen the termination finds the name and the reservation free.
        synchronized (this) {
            partition.termination.countDown();
            scheduler.remove(partition);
        }
        signaler.signal();
        scheduler.wakeProducers();
        notifyConfigurationListeners();
    }
}
