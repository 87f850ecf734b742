package io.surgepool.tomcat.internal.dispatch;

import io.surgepool.SurgeExecutor;
import io.surgepool.Triage;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.tomcat.internal.coyote.ConnectorTasks;
import io.surgepool.tomcat.internal.coyote.PollerBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Sends Tomcat's tasks to the threads of one pool or partition. They go to {@link OverflowThreads} while
 * the pool is stalled, so that headers are still parsed, probes answered, and HTTP/2 frames read for running requests.
 *
 * <p>States: direct, in which every task goes to the pool's queue, and diverting. The timer switches to diverting when
 * the pool is saturated and either few tasks complete or work has waited for 10 ms. It then moves
 * the queued ones too. A queue that clears sooner is the faster path.
 *
 * <p>Invariants: a task that was accepted runs once, on one of the two executors. An overflow thread begins no request
 * in the application except a {@code neverShed} one, and at most 8 overflow threads run continuations.
 */
public final class TaskDispatcher {
    private static final long MAX_DIRECT_WAIT_NANOS = 10_000_000;
    private static final long SCAN_PERIOD_NANOS = 20_000_000;

    /** Below one task per core in 2 ms, suspending every request costs about 1% of the CPU time. */
    private static final long SLOW_TASK_INTERVAL_NANOS =
            2_000_000 / Runtime.getRuntime().availableProcessors();

    private static final int MAX_OVERFLOW_CONTINUATIONS = 8;
    private static final ScopedValue<List<Runnable>> CAPTURED_TASKS = ScopedValue.newInstance();

    private final SurgeExecutor executor;
    private final ExecutorControl control;
    private final OverflowThreads overflow;
    private final MaintenanceTimer timer;
    private final boolean admitsRequests;
    private final Queue<Runnable> continuations = new ConcurrentLinkedQueue<>();
    private final Semaphore continuationPermits = new Semaphore(MAX_OVERFLOW_CONTINUATIONS);
    private final TaskPump continuationPump;
    private volatile boolean diverting;
    private volatile boolean tasksQueued;
    private volatile boolean queueBounded;
    private long lastCompletedCount;
    private long lastStepNanos = System.nanoTime();
    private long lastScanNanos = System.nanoTime();

    /** Without {@code admitsRequests} nothing can suspend a request, so only connection I/O is diverted. */
    public TaskDispatcher(
            SurgeExecutor executor,
            ExecutorControl control,
            OverflowThreads overflow,
            MaintenanceTimer timer,
            boolean admitsRequests) {
        this.executor = executor;
        this.control = control;
        this.overflow = overflow;
        this.timer = timer;
        this.admitsRequests = admitsRequests;
        this.continuationPump = new TaskPump(executor, () -> !continuations.isEmpty(), continuations::poll);
    }

    /** Returns the pool's triage. With admission, the queue limits apply to requests and not to Tomcat's tasks. */
    public static Triage createTriage(boolean admitsRequests) {
        return task -> {
            if (!isServerTask(task)) {
                return Triage.Verdict.PATIENT;
            }
            return !admitsRequests && ConnectorTasks.isNewRequest(task)
                    ? Triage.Verdict.PATIENT
                    : Triage.Verdict.ESSENTIAL;
        };
    }

    public static boolean isServerTask(Runnable task) {
        return ConnectorTasks.isServerTask(task) || task instanceof TaskPump;
    }

    /** Runs the action, and returns the task that it submitted instead of dispatching it. */
    public static @Nullable Runnable captureTask(Runnable action) {
        List<Runnable> captured = new ArrayList<>(1);
        ScopedValue.where(CAPTURED_TASKS, captured).run(action);
        return captured.isEmpty() ? null : captured.getFirst();
    }

    public void execute(Runnable task) {
        if (!ConnectorTasks.isReadable(task)) {
            executor.execute(task);
        } else if (CAPTURED_TASKS.isBound()) {
            CAPTURED_TASKS.get().add(task);
        } else {
            // Read first, since Tomcat reuses a task that has run.
            boolean lastOfPoll = PollerBatch.isLastTask(task);
            if (!executor.tryExecuteNow(task)) {
                executeOnFullPool(task);
            }
            if (lastOfPoll) {
                executor.endOfBatch();
            }
        }
    }

    private void executeOnFullPool(Runnable task) {
        if (!isDivertible(task)) {
            executor.execute(task);
        } else if ((diverting || queueBounded) && control.isSaturated()) {
            divert(task);
        } else {
            executor.execute(task);
            if (!tasksQueued) {
                tasksQueued = true;
            }
            timer.activate();
        }
    }

    private boolean isDivertible(Runnable task) {
        return admitsRequests ? ConnectorTasks.isReadable(task) : ConnectorTasks.mayBeConnectionIo(task);
    }

    private void divert(Runnable task) {
        overflow.execute(() -> runOnOverflowThread(task));
    }

    private void runOnOverflowThread(Runnable task) {
        Lock lock = ConnectorTasks.getLock(task);
        if (lock != null) {
            lock.lock();
        }
        try {
            if (admitsRequests ? !ConnectorTasks.isContinuation(task) : ConnectorTasks.isConnectionIo(task)) {
                task.run();
                return;
            }
        } finally {
            if (lock != null) {
                lock.unlock();
            }
        }
        executeWhenThreadIsFree(task);
        if (admitsRequests) {
            runContinuations();
        }
    }

    // Continuations run the application's code, so most of them wait for a pool thread.
    private void runContinuations() {
        while (!continuations.isEmpty() && continuationPermits.tryAcquire()) {
            try {
                Runnable task = continuations.poll();
                if (task != null) {
                    task.run();
                }
            } finally {
                continuationPermits.release();
            }
        }
    }

    /** The timer's step. {@code requestWaitNanos} is the wait of the oldest suspended request. */
    public boolean updateState(long requestWaitNanos, long nowNanos) {
        long completedCount = executor.getCompletedTaskCount();
        boolean slow = (completedCount - lastCompletedCount) * SLOW_TASK_INTERVAL_NANOS < nowNanos - lastStepNanos;
        boolean tasksDelayed = control.getOldestQueueWaitNanos() > MAX_DIRECT_WAIT_NANOS;
        lastCompletedCount = completedCount;
        lastStepNanos = nowNanos;
        diverting = control.isSaturated() && (slow || tasksDelayed || requestWaitNanos > MAX_DIRECT_WAIT_NANOS);
        // Tasks also wait in a pool that is not saturated, while its handlers leave new threads no CPU time.
        boolean scanDue = slow && tasksDelayed && nowNanos - lastScanNanos > SCAN_PERIOD_NANOS;
        if (scanDue || (tasksQueued && (diverting || executor.getQueue().isEmpty()))) {
            tasksQueued = false;
            lastScanNanos = nowNanos;
            divertQueuedTasks();
        }
        continuationPump.signal();
        return tasksQueued;
    }

    private void divertQueuedTasks() {
        for (Runnable task : executor.getQueue()) {
            if (isDivertible(task) && executor.remove(task)) {
                try {
                    divert(task);
                } catch (RejectedExecutionException _) {
                    executeWhenThreadIsFree(task);
                }
            }
        }
    }

    /** Queues a task outside the pool's own queue, until a thread is free for it. */
    public void executeWhenThreadIsFree(Runnable task) {
        continuations.add(task);
        continuationPump.signal();
    }

    /** With a bounded queue, tasks are diverted at once, so that {@code maxQueueSize} counts every request. */
    public void setQueueBounded(boolean bounded) {
        queueBounded = bounded;
    }

    public int getPlaceholderCount() {
        return continuationPump.getQueuedCount();
    }

    /** Returns the number of tasks that are queued or running outside the pool. */
    public int getOverflowTaskCount() {
        return overflow.getActiveCount() + continuations.size();
    }

    /** Call after the pool has stopped. */
    public void discardContinuations() {
        for (Runnable task = continuations.poll(); task != null; task = continuations.poll()) {
            ConnectorTasks.discard(task);
        }
    }
}
