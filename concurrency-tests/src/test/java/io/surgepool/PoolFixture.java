package io.surgepool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.internal.engine.Environment;
import io.surgepool.internal.engine.PoolEngine;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * A real pool inside a {@link Run}, and the checks that hold for every scenario. A timer thread could hide a lost
 * wake-up, so each is started only where a scenario asks for it.
 */
final class PoolFixture {
    static final Duration IDLE_TIME = Duration.ofHours(1);
    static final Duration PAST_IDLE_TIME = IDLE_TIME.plusSeconds(1);
    private static final int STEPS_TO_INTERRUPT = 10;
    private static final int MAX_SHORT_TASKS = 2_000;
    private static final Logger LOG = Logger.getLogger(SurgeExecutor.class.getName());

    /** The timer threads, in the order in which a pool first starts them. */
    enum Timer {
        MAINTENANCE,
        SHORT_TASKS
    }

    static {
        LOG.setLevel(Level.OFF);
    }

    final SurgeExecutor pool;
    final List<Thread> workers = new ArrayList<>();
    final List<Thread> timerThreads = new ArrayList<>();

    /** How many of the next thread starts fail. */
    int failingStartCount;

    private int timerCount;
    private final Run run;
    private final List<TestTask> tasks = new ArrayList<>();
    private final List<SurgeExecutor> partitions = new ArrayList<>();

    static SurgeBuilder newPoolBuilder(int min, int max) {
        return SurgeExecutor.builder().minSpareThreads(min).maxThreads(max).maxIdleTime(IDLE_TIME);
    }

    /** Builds the pool and waits until it is quiescent at its minimum, on one core or two, with or without a prior short task. */
    PoolFixture(Run run, SurgeBuilder builder, Timer... timers) {
        this(run, run.pickInt(1, 2), builder, timers);
    }

    PoolFixture(Run run, int cores, SurgeBuilder builder, Timer... timers) {
        this.run = run;
        pool = builder.threadFactory(this::newWorker)
                .rejectionHandler(PoolFixture::handleRejection)
                .environment(new Environment(
                        run::now, cores, timerThread -> startIfRequested(timerThread, timers), _ -> Runnable::run))
                .build();
        run.awaitQuiescence();
        if (run.pickBoolean()) {
            // Short tasks make the pool wake one worker at a time, and so rely on each to propagate the signal.
            run.advance(Duration.ofMillis(10));
            submit(newShortTask());
            run.elapse(PAST_IDLE_TIME);
        }
        workers.removeIf(worker -> !worker.isAlive());
    }

    private Thread newWorker(Runnable worker) {
        if (failingStartCount > 0) {
            failingStartCount--;
            throw new OutOfMemoryError("unable to create native thread");
        }
        Thread thread = new Thread(worker) {
            // Fray does not switch threads at an interrupt by itself.
            @Override
            public void interrupt() {
                for (int i = 0; i < STEPS_TO_INTERRUPT; i++) {
                    run.step();
                }
                super.interrupt();
            }
        };
        workers.add(thread);
        return thread;
    }

    // The scenario starts the short-task timer itself, so that it runs within the race.
    private void startIfRequested(Thread timerThread, Timer... timers) {
        Timer timer = timerCount++ == 0 ? Timer.MAINTENANCE : Timer.SHORT_TASKS;
        if (List.of(timers).contains(timer)) {
            timerThreads.add(timerThread);
            if (timer == Timer.MAINTENANCE) {
                timerThread.start();
            }
        }
    }

    private static void handleRejection(Runnable task, Rejection rejection) {
        if (rejection.reason() != Rejection.Reason.EXPIRED) {
            throw rejection.toException();
        }
        ((TestTask) task).shedCount++;
    }

    PoolEngine getEngine() {
        return pool.engine;
    }

    SurgeExecutor addPartition(SurgeBuilder builder) {
        SurgeExecutor partition = builder.name("part" + partitions.size()).buildPartitionOf(pool);
        partitions.add(partition);
        return partition;
    }

    TestTask newShortTask() {
        return track(new TestTask(false));
    }

    TestTask newBlockingTask() {
        return track(new TestTask(true));
    }

    private TestTask track(TestTask task) {
        tasks.add(task);
        return task;
    }

    TestTask submit(TestTask task) {
        return submit(pool, task);
    }

    TestTask submit(SurgeExecutor executor, TestTask task) {
        try {
            executor.execute(task);
            task.accepted = true;
        } catch (RejectedExecutionException e) {
            task.accepted = false;
        }
        return task;
    }

    boolean appendWithoutSignal(TestTask task) {
        return pool.partition.tasks.offer(task, ChunkedTaskQueue.NO_LIMIT, _ -> run.now())
                == ChunkedTaskQueue.Outcome.ACCEPTED;
    }

    /** Runs short tasks one at a time until the condition holds. Call on the fast clock. */
    void runShortTasksUntil(BooleanSupplier condition, String description) {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            assertTrue(i < MAX_SHORT_TASKS, description);
            submit(newShortTask());
            run.awaitQuiescence();
        }
    }

    void submitBlockingTask() {
        submit(newBlockingTask());
    }

    /** Submits a blocking task and waits until the pool is quiescent, with the task running or queued. */
    TestTask occupyThreads(SurgeExecutor executor) {
        TestTask task = submit(executor, newBlockingTask());
        run.awaitQuiescence();
        assertTrue(task.accepted);
        return task;
    }

    TestTask occupyThreads() {
        return occupyThreads(pool);
    }

    /** Fills the last free thread with a worker that comes straight from another task, and so has checked its permit. */
    TestTask occupyWithRetainedPermit() {
        TestTask before = occupyThreads();
        TestTask task = occupyThreads();
        before.release();
        run.awaitQuiescence();
        assertTrue(task.isRunning());
        return task;
    }

    /** Leaves that many threads idle. */
    void createIdleWorkers(int threads) {
        for (int i = 0; i < threads; i++) {
            occupyThreads();
        }
        releaseAll();
    }

    void put(SurgeExecutor executor, TestTask task) throws InterruptedException {
        try {
            executor.getQueue().put(task);
            task.accepted = true;
        } catch (RejectedExecutionException e) {
            task.accepted = false;
        }
    }

    void submitWaiting(TestTask task) {
        try {
            pool.execute(task, 1, TimeUnit.DAYS);
            task.accepted = true;
        } catch (RejectedExecutionException e) {
            task.accepted = false;
        }
    }

    /** Chooses how a queued task is removed. The maintenance loop removes it only if it has expired. */
    Run.Action pickRemovalAction(SurgeExecutor executor, TestTask task) {
        return run.pickAction(
                () -> remove(executor, task),
                () -> recordRemoval(executor.getQueue().poll()),
                () -> executor.shutdownNow().forEach(PoolFixture::recordRemoval),
                getEngine().maintenanceLoop::runDueTasks);
    }

    void remove(SurgeExecutor executor, TestTask task) {
        if (executor.remove(task)) {
            task.removalCount++;
        }
    }

    static void recordRemoval(Runnable task) {
        if (task != null) {
            ((TestTask) task).removalCount++;
        }
    }

    void releaseAllNow() {
        tasks.forEach(TestTask::release);
    }

    void releaseAll() {
        releaseAllNow();
        run.awaitQuiescence();
    }

    int countRunning() {
        return (int) tasks.stream().filter(TestTask::isRunning).count();
    }

    int countWaiting() {
        return (int) tasks.stream().filter(TestTask::isWaiting).count();
    }

    int getLiveThreadCount() {
        return (int) workers.stream().filter(Thread::isAlive).count();
    }

    /** For a quiescent pool with no partitions: a task waits only if the maximum is running. */
    void assertNoTaskStalled() {
        assertTrue(
                countWaiting() == 0 || countRunning() >= pool.getMaximumPoolSize(),
                () -> "stalled: " + countWaiting() + " wait while " + countRunning() + " run");
        assertEquals(countRunning() + countWaiting(), pool.getSubmittedCount(), "tasks in flight");
        assertEquals(getLiveThreadCount(), pool.getPoolSize(), "threads counted");
    }

    /** Checks that each task has exactly one outcome, that the pool still works, and that it then ends. */
    void finish() {
        releaseAll();
        tasks.forEach(TestTask::assertOneOutcome);
        run.assertNoCallerBlocked();
        if (!pool.isShutdown()) {
            failingStartCount = 0;
            TestTask probe = submit(newShortTask());
            run.awaitQuiescence();
            assertEquals(1, probe.startCount, "a later task's starts");
            pool.shutdown();
            run.awaitQuiescence();
            tasks.forEach(TestTask::assertOneOutcome);
        }
        assertTrue(pool.isTerminated(), "the pool has terminated");
        partitions.forEach(partition -> assertTrue(partition.isTerminated(), "the partition has terminated"));
        assertEquals(0, getLiveThreadCount(), "threads left");
        timerThreads.forEach(timerThread -> assertFalse(timerThread.isAlive(), timerThread.getName() + " is left"));
    }
}
