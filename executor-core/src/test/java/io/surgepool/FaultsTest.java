package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.config.Setting;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Threads that do not start, and tasks and callbacks that misbehave. */
class FaultsTest extends PoolTestBase {
    private final AtomicInteger startsAllowed = new AtomicInteger(Integer.MAX_VALUE);
    private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

    private Thread newThread(Runnable worker) {
        Thread thread = new Thread(worker) {
            @Override
            public synchronized void start() {
                if (startsAllowed.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                super.start();
            }
        };
        thread.setUncaughtExceptionHandler((failed, failure) -> {
            uncaught.add(failure);
            throw new IllegalStateException("the handler fails too");
        });
        return thread;
    }

    @Test
    void taskQueuesBehindLiveWorkersAndThePoolRecoversByItself() {
        startsAllowed.set(2);
        SurgeExecutor pool = start(newBuilder(0, 4).threadFactory(this::newThread));

        BlockingTask blockingTask = BlockingTask.submit(pool, 3).waitUntilStarted(2);
        waitUntil(() -> pool.statistics().failedThreadStarts() > 0);
        waitUntilEqual(pool::getPoolSize, 2);
        assertThat(pool.getQueueSize()).isEqualTo(1);

        startsAllowed.set(Integer.MAX_VALUE);
        blockingTask.waitUntilStarted(3).releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);
        BlockingTask.occupyThreads(pool, 4);
    }

    @Test
    void withNoWorkerATaskIsRejectedWithTheCauseAndNeverRuns() throws Exception {
        startsAllowed.set(0);
        SurgeExecutor pool = startOnFakeClock(newBuilder(0, 4).threadFactory(this::newThread));
        BlockingTask rejected = new BlockingTask();

        for (int i = 0; i < 100; i++) {
            assertThatThrownBy(() -> pool.execute(rejected))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasCauseInstanceOf(OutOfMemoryError.class);
        }

        assertThat(pool.getSubmittedCount()).isZero();
        startsAllowed.set(1);
        pool.submit(() -> {}).get();
        assertThat(rejected.started).hasValue(0);
    }

    @Test
    void taskIsNotQueuedBehindARetryThatWillFail() {
        BlockingTask retry = new BlockingTask();
        AtomicBoolean firstTry = new AtomicBoolean(true);
        SurgeExecutor pool = start(newBuilder(1, 1).threadFactory(worker -> {
            if (!firstTry.getAndSet(false)) {
                retry.run();
            }
            throw new OutOfMemoryError("unable to create native thread");
        }));
        retry.waitUntilStarted(1);

        try {
            assertThatThrownBy(() -> pool.execute(() -> {})).hasCauseInstanceOf(OutOfMemoryError.class);
        } finally {
            retry.releaseAll();
        }
    }

    @Test
    void spareThreadsThatFailedAreStartedLater() {
        startsAllowed.set(1);
        SurgeExecutor pool = start(newBuilder(5, 5).threadFactory(this::newThread));

        startsAllowed.set(Integer.MAX_VALUE);

        waitUntilEqual(() -> pool.statistics().threadsStarted(), 5L);
    }

    @Test
    void factoryThatReturnsNullIsAFailedStart() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(0, 1).threadFactory(worker -> null));

        assertThatThrownBy(() -> pool.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasRootCauseMessage("the thread factory returned null");
    }

    @Test
    void workerSurvivesErrorsAndReportsThem() throws Exception {
        SurgeExecutor pool = start(newBuilder(1, 1).threadFactory(this::newThread));
        Error error = new StackOverflowError();

        pool.execute(() -> {
            throw error;
        });
        Future<?> failing = pool.submit(() -> Integer.parseInt("x"));
        pool.submit(() -> {}).get();

        assertThat(uncaught).containsExactly(error);
        assertThatThrownBy(failing::get).hasCauseInstanceOf(NumberFormatException.class);
        assertThat(pool.statistics().failed()).isEqualTo(2);
        assertThat(pool.statistics().threadsStarted()).isEqualTo(1);
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck")
    void threadStateIsResetAfterEachTask() throws Exception {
        SurgeExecutor pool = start(newBuilder(1, 1));
        Callable<List<Object>> describe = () -> {
            Thread thread = Thread.currentThread();
            return List.of(
                    thread.isInterrupted(), thread.getName(), thread.getPriority(), thread.getContextClassLoader());
        };
        List<Object> before = pool.submit(describe).get();
        BlockingTask runningTask = BlockingTask.occupyThreads(pool, 1);

        pool.execute(() -> {
            Thread thread = Thread.currentThread();
            thread.interrupt();
            thread.setName("changed");
            thread.setPriority(1);
            thread.setContextClassLoader(new ClassLoader() {});
        });
        Future<List<Object>> after = pool.submit(describe);
        runningTask.releaseAll();

        assertThat(after.get()).isEqualTo(before);
    }

    @Test
    void workerInheritsNothingFromTheThreadThatCausedItsStart() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 1).namePrefix("own-"));
        InheritableThreadLocal<String> secret = new InheritableThreadLocal<>();
        FutureTask<List<Object>> seen = new FutureTask<>(() -> {
            Thread thread = Thread.currentThread();
            return Arrays.asList(
                    secret.get(),
                    thread.getContextClassLoader(),
                    thread.getThreadGroup(),
                    thread.isDaemon(),
                    thread.getName());
        });
        Thread submitter = new Thread(new ThreadGroup("application"), () -> {
            secret.set("of the submitter");
            pool.execute(seen);
        });
        submitter.setContextClassLoader(new ClassLoader() {});

        submitter.setDaemon(true);
        submitter.start();

        Thread self = Thread.currentThread();
        assertThat(seen.get())
                .containsExactly(null, self.getContextClassLoader(), self.getThreadGroup(), false, "own-1");
    }

    @Test
    void idleWorkerHoldsNoFinishedTask() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(1, 1));
        CountDownLatch ran = new CountDownLatch(1);
        Runnable task = ran::countDown;
        WeakReference<Runnable> reference = new WeakReference<>(task);

        pool.execute(task);
        task = null;
        await(ran);

        waitUntil(() -> {
            System.gc();
            return reference.get() == null;
        });
    }

    @Test
    void failingDecoratorRejectsTheTask() {
        SurgeExecutor pool = start(newBuilder(0, 1).taskDecorator(task -> {
            throw new IllegalStateException("no context");
        }));

        assertThatThrownBy(() -> pool.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasRootCauseMessage("no context");
        assertThat(pool.getSubmittedCount()).isZero();
    }

    @Test
    void failingCallbacksStopNeitherTasksNorShedding() throws Exception {
        SurgeExecutor pool =
                start(newBuilder(1, 1).threadFactory(this::newThread).rejectionHandler((task, rejection) -> {
                    throw new AssertionError("handler");
                }));
        pool.onQueueWait(nanos -> {
            throw new AssertionError("listener");
        });
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(1));

        BlockingTask.submit(pool, 3);

        waitUntilEqual(() -> pool.statistics().shed(), 3L);
        pool.set(Setting.MAX_QUEUE_WAIT, Setting.OFF);
        blockingTask.releaseAll();
        assertThat(pool.submit(() -> 42).get()).isEqualTo(42);
    }

    @Test
    void blockedHandlerDelaysNoTask() throws Exception {
        BlockingTask handler = new BlockingTask();
        SurgeExecutor pool = start(newBuilder(1, 1).rejectionHandler((task, rejection) -> handler.run()));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(1));
        BlockingTask.submit(pool, 1);
        handler.waitUntilStarted(1);

        pool.set(Setting.MAX_QUEUE_WAIT, Setting.OFF);
        blockingTask.releaseAll();

        assertThat(pool.submit(() -> 42).get()).isEqualTo(42);
        handler.releaseAll();
    }
}
