package io.surgepool;

import io.surgepool.Rejection.Reason;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.bridge.ExecutorAccess;
import io.surgepool.internal.diagnostics.StatisticsCollector;
import io.surgepool.internal.engine.PartitionControl;
import io.surgepool.internal.engine.PoolEngine;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.partition.PoolLimits;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue.Outcome;
import io.surgepool.internal.worker.TaskRunner;
import io.surgepool.monitor.Statistics;
import io.surgepool.monitor.ThreadReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A thread pool for tasks that block. A task gets an idle thread, else a new thread up to the maximum, else a slot in
 * the queue; otherwise it is rejected.
 *
 * <pre>{@code
 * try (SurgeExecutor pool = SurgeExecutor.builder().maxThreads(50).maxQueueSize(200).build()) {
 *     pool.submit(() -> fetch(url));
 * }
 * }</pre>
 *
 * <p>An accepted task runs exactly once, unless it is removed, returned by {@link #shutdownNow}, or shed after
 * {@code maxQueueWait}. Unless {@code daemon} is set, its threads keep the JVM alive until it is shut down.
 *
 * <p>A partition, made by {@link SurgeBuilder#buildPartitionOf}, is also a {@code SurgeExecutor}: it has its own queue
 * and runs on the pool's threads. A pool's gauges and its shutdown cover its partitions.
 */
public final class SurgeExecutor extends AbstractExecutorService {
    static {
        EagerClasses.initializeAll();
        ExecutorAccess.setAccessor(executor ->
                executor instanceof SurgeExecutor surge ? new PartitionControl(surge.engine, surge.partition) : null);
    }

    final PoolEngine engine;
    final PartitionQueue partition;
    final UserCallbacks callbacks;
    private final TaskQueue queue;
    private final Executor tracedSubmitter = TracingEntryPoint.wrap(this::submitTask);
    private final StatisticsCollector collector;

    /**
     * The tasks that a {@link #stop} did not let finish.
     *
     * @param interrupted how many running tasks were interrupted
     * @param notRun the queued tasks, whose futures have been cancelled
     */
    public record CutOff(int interrupted, List<Runnable> notRun) {}

    /** Returns a builder with every setting at its default. */
    public static SurgeBuilder builder() {
        return new SurgeBuilder();
    }

    /** Creates a pool on the given queue, whose capacity becomes {@code maxQueueSize}. */
    public SurgeExecutor(int minSpareThreads, int maxThreads, long maxIdleTime, TimeUnit unit, TaskQueue queue) {
        this(createBuilder(minSpareThreads, maxThreads, maxIdleTime, unit, queue), queue);
    }

    /** Creates a pool on the given queue, with threads from the given factory. */
    public SurgeExecutor(
            int minSpareThreads,
            int maxThreads,
            long maxIdleTime,
            TimeUnit unit,
            TaskQueue queue,
            ThreadFactory threadFactory) {
        this(
                createBuilder(minSpareThreads, maxThreads, maxIdleTime, unit, queue)
                        .threadFactory(threadFactory),
                queue);
    }

    /** Creates a pool on the given queue, with threads from the given factory and a handler for rejected tasks. */
    public SurgeExecutor(
            int minSpareThreads,
            int maxThreads,
            long maxIdleTime,
            TimeUnit unit,
            TaskQueue queue,
            ThreadFactory threadFactory,
            RejectionHandler handler) {
        this(
                createBuilder(minSpareThreads, maxThreads, maxIdleTime, unit, queue)
                        .threadFactory(threadFactory)
                        .rejectionHandler(handler),
                queue);
    }

    private static SurgeBuilder createBuilder(int min, int max, long idle, TimeUnit unit, TaskQueue queue) {
        // Long.MAX_VALUE is the customary way to say "never" here.
        long idleNanos = Math.min(unit.toNanos(idle), TimeUnit.MILLISECONDS.toNanos(Integer.MAX_VALUE));
        return builder()
                .minSpareThreads(min)
                .maxThreads(max)
                .maxIdleTime(Duration.ofNanos(idleNanos))
                .maxQueueSize(queue.getCapacity());
    }

    SurgeExecutor(SurgeBuilder builder, TaskQueue queue) {
        PoolEngine engine = builder.createEngine(queue);
        this(engine, engine.scheduler.getRoot(), queue, builder.createCallbacks());
        engine.start();
    }

    SurgeExecutor(PoolEngine engine, PartitionQueue partition, TaskQueue queue, UserCallbacks callbacks) {
        this.engine = engine;
        this.partition = partition;
        this.queue = queue;
        this.callbacks = callbacks;
        collector = engine.createCollector(partition);
        queue.attach(this);
    }

    /**
     * Runs the task on one of the pool's threads. Never blocks, and never runs it on the caller's thread.
     *
     * @throws RejectedExecutionException if the task is not accepted and there is no {@link RejectionHandler}
     */
    @Override
    public void execute(Runnable task) {
        // A server's task can run another client's request, so it must not inherit the submitter's trace.
        if (partition.metrics.isServerTask(Objects.requireNonNull(task, "task"))) {
            submitTask(task);
        } else {
            tracedSubmitter.execute(task);
        }
    }

    private void submitTask(Runnable task) {
        Runnable queued = callbacks.decorate(task);
        handleOutcome(task, queued, engine.submit(partition, queued));
    }

    /**
     * Like {@link #execute(Runnable)}, but waits for queue capacity. If the caller is interrupted, its interrupt
     * status stays set and {@link RejectedExecutionException} is thrown.
     */
    public void execute(Runnable task, long timeout, TimeUnit unit) {
        TracingEntryPoint.wrap(traced -> submitTask(traced, timeout, unit)).execute(task);
    }

    private void submitTask(Runnable task, long timeout, TimeUnit unit) {
        Runnable queued = callbacks.decorate(task);
        Outcome outcome = engine.submit(partition, queued);
        try {
            if (outcome == Outcome.FULL) {
                outcome = queue.awaitCapacity(unit.toNanos(timeout), () -> engine.submit(partition, queued));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            partition.metrics.rejectedCount.increment();
            throw new RejectedExecutionException("Interrupted while waiting for queue capacity in " + this, e);
        }
        handleOutcome(task, queued, outcome);
    }

    /**
     * Accepts the task only if it need not wait for another to end. A task that another partition submits at the same
     * moment can still take an unreserved thread first. A false result is not counted as a rejection.
     */
    public boolean tryExecuteNow(Runnable task) {
        if (partition.metrics.isServerTask(Objects.requireNonNull(task, "task"))) {
            return trySubmitTaskNow(task);
        }
        boolean[] accepted = {false};
        TracingEntryPoint.wrap(traced -> accepted[0] = trySubmitTaskNow(traced)).execute(task);
        return accepted[0];
    }

    private boolean trySubmitTaskNow(Runnable task) {
        return engine.submit(partition, callbacks.decorate(task), engine.scheduler.getPermitCount(partition))
                        == Outcome.ACCEPTED
                && removeIfNoThread(task) == null;
    }

    /**
     * Tells the pool that the caller has submitted a batch, and has nothing urgent to do next. It suits an event loop
     * that is about to poll again. While tasks are short and frequent, the caller waits for up to 1 ms, so that few
     * workers can run the batch with few wake-ups.
     */
    public void endOfBatch() {
        engine.tuning.awaitBatch();
    }

    private void handleOutcome(Runnable task, Runnable queued, Outcome outcome) {
        if (outcome == Outcome.ACCEPTED) {
            Throwable startFailure = removeIfNoThread(task);
            if (startFailure != null) {
                reject(task, Reason.NO_THREAD, startFailure);
            }
        } else if (outcome == Outcome.CLOSED) {
            reject(task, Reason.SHUT_DOWN, null);
        } else if (callbacks.classify(task) == Triage.Verdict.ESSENTIAL) {
            Outcome beyondCapacity = engine.submit(partition, queued, ChunkedTaskQueue.NO_LIMIT);
            handleOutcome(task, queued, beyondCapacity);
            if (beyondCapacity == Outcome.ACCEPTED) {
                callbacks.reportDelayed(task);
            }
        } else {
            reject(task, Reason.FULL, null);
        }
    }

    /** If the pool has no thread and cannot start one, removes the queued task and returns the cause. */
    private @Nullable Throwable removeIfNoThread(Runnable task) {
        Throwable failure = engine.getStartFailure();
        try {
            return failure != null && queue.removeMatches(queued -> queued == task, 1) ? failure : null;
        } catch (OutOfMemoryError | LinkageError _) {
            // The task is still queued, so it counts as accepted. It runs after a retry.
            return null;
        }
    }

    private void reject(Runnable task, Reason reason, @Nullable Throwable cause) {
        partition.metrics.rejectedCount.increment();
        callbacks.reject(task, createRejection(reason, cause));
    }

    Rejection createRejection(Reason reason, @Nullable Throwable cause) {
        return new Rejection(reason, partition.name, Duration.ZERO, cause);
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
        return new PoolFutureTask<>(task, partition.metrics, null);
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
        return newTaskFor(Executors.callable(task, result));
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        try {
            return InvokeAnyOperation.invokeAny(this, partition.metrics, tasks, Long.MAX_VALUE);
        } catch (TimeoutException e) {
            throw new AssertionError("292 years have passed", e);
        }
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return InvokeAnyOperation.invokeAny(this, partition.metrics, tasks, Math.max(0, unit.toNanos(timeout)));
    }

    /** Removes a task from the queue. Returns true only if that keeps it from running. */
    public boolean remove(Runnable task) {
        return queue.remove(task);
    }

    /** Returns the queue that the workers use. A pool's queue does not hold its partitions' tasks. */
    public TaskQueue getQueue() {
        return queue;
    }

    public String getName() {
        return partition.name;
    }

    /** Returns the settings in force. A partition has its pool's, except where it was given its own. */
    public Settings settings() {
        return partition.getSettings();
    }

    /**
     * Changes one setting of the running pool. Lowering a limit drops and interrupts nothing.
     *
     * @throws IllegalArgumentException if the value is not allowed; nothing changes then
     */
    public <T> void set(Setting<T> setting, T value) {
        update(settings -> settings.with(setting, value));
    }

    /**
     * Changes several settings at once. The function gets what has been given to this pool or partition so far.
     *
     * @throws IllegalArgumentException if any of the result is not allowed; nothing changes then
     */
    public void update(UnaryOperator<Settings> change) {
        engine.updateSettings(partition, change);
    }

    /** Replaces every present thread, one each {@code threadRenewalDelay}, to discard their thread-locals. */
    public void renewThreads() {
        engine.renewThreads();
    }

    /** Returns the number of threads; for a partition, those running its tasks. */
    public int getPoolSize() {
        return collector.getThreadCount();
    }

    public int getLargestPoolSize() {
        return collector.getPeakThreadCount();
    }

    /** Returns the effective minimum: the lesser of {@code minSpareThreads} and {@code maxThreads}. */
    public int getCorePoolSize() {
        return partition.isRoot() ? PoolLimits.of(settings()).minThreads() : partition.getReservedThreads();
    }

    public int getMaximumPoolSize() {
        return partition.getMaxThreads();
    }

    /** Returns the number of threads that are running a task. */
    public int getActiveCount() {
        return collector.getBusyThreadCount();
    }

    /** Returns the number of tasks and requests waiting for a thread. */
    public int getQueueSize() {
        return collector.getWaitingCount();
    }

    /** Returns the number of tasks that are queued or running. */
    public int getSubmittedCount() {
        return collector.getInFlightCount();
    }

    public long getCompletedTaskCount() {
        return collector.getCounts().completed();
    }

    /** Returns a snapshot of all statistics, without blocking any worker. */
    public Statistics statistics() {
        return collector.createSnapshot();
    }

    /** Returns where the busy threads are. This reads their stacks, which pauses each of them briefly. */
    public ThreadReport threadReport() {
        return collector.createThreadReport();
    }

    /**
     * Passes to the listener, on the worker, how many nanoseconds each task waited in this executor's own queue.
     *
     * @return an action that removes the listener
     */
    public Runnable onQueueWait(LongConsumer listener) {
        return partition.metrics.queueWaits.addListener(listener);
    }

    /**
     * Passes to the listener, on the worker, how many nanoseconds each of this executor's own tasks ran.
     *
     * @return an action that removes the listener
     */
    public Runnable onRunTime(LongConsumer listener) {
        return partition.metrics.runTimes.addListener(listener);
    }

    /**
     * Returns how many nanoseconds the calling thread's task waited in the queue. Later calls in the same task return
     * 0, since what the task does next did not wait. Outside a pool's thread it returns -1.
     */
    public static long claimQueueWaitNanos() {
        return TaskRunner.claimQueueWaitNanos();
    }

    @Override
    public void shutdown() {
        engine.shutdown(partition);
    }

    @Override
    public List<Runnable> shutdownNow() {
        return abortTasks().notRun();
    }

    /**
     * Shuts down and lets running and queued tasks finish for up to {@code drainTimeout}. Then interrupts those still
     * running and cancels the futures of those still queued. An interrupt ends the wait early, and stays set.
     */
    public CutOff stop(Duration drainTimeout) {
        long nanos = TimeUnit.NANOSECONDS.convert(drainTimeout);
        shutdown();
        try {
            awaitTermination(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        CutOff cutOff = abortTasks();
        cutOff.notRun().forEach(UserCallbacks::cancel);
        return cutOff;
    }

    private CutOff abortTasks() {
        List<Runnable> notRun = new ArrayList<>();
        return new CutOff(engine.shutdownNow(partition, notRun), notRun);
    }

    /**
     * Shuts down and waits until every task has ended. If the caller is interrupted, running tasks are interrupted and
     * queued ones are cancelled; the wait goes on, and the interrupt status stays set.
     */
    @Override
    public void close() {
        boolean interrupted = false;
        while (!isTerminated()) {
            stop(Duration.ofNanos(Long.MAX_VALUE));
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isShutdown() {
        return partition.isClosed();
    }

    @Override
    public boolean isTerminated() {
        return partition.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return partition.termination.await(timeout, unit);
    }

    @Override
    public String toString() {
        return partition.toString();
    }
}
