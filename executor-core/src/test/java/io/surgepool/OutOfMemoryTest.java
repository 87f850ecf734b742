package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.internal.engine.Environment;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Injects an {@code OutOfMemoryError} at each point where a worker reads the clock or its thread's state. */
class OutOfMemoryTest extends PoolTestBase {
    private static final int THREAD_COUNT = 3;
    private static final int TASK_COUNT = 6;

    private final AtomicInteger stepsUntilFailure = new AtomicInteger();
    private final AtomicInteger failureCount = new AtomicInteger();

    private final class FailingThread extends Thread {
        FailingThread(Runnable worker) {
            super(worker);
            setUncaughtExceptionHandler((_, _) -> {});
        }

        @Override
        public ClassLoader getContextClassLoader() {
            failIfDue();
            return super.getContextClassLoader();
        }
    }

    private void failIfDue() {
        if (Thread.currentThread() instanceof FailingThread && stepsUntilFailure.decrementAndGet() == 0) {
            failureCount.incrementAndGet();
            throw new OutOfMemoryError("injected");
        }
    }

    private long readClock() {
        failIfDue();
        return System.nanoTime();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void poolWorksAfterAFailureAtAnyStepOfAWorker(boolean partitioned) {
        for (int step = 1; step <= 60; step++) {
            stepsUntilFailure.set(step);
            failureCount.set(0);
            SurgeExecutor pool = start(newBuilder(1, THREAD_COUNT)
                    .maxIdleTime(Duration.ofMillis(1))
                    .environment(new Environment(this::readClock, 2, Thread::start, _ -> Runnable::run))
                    .threadFactory(worker -> {
                        failIfDue();
                        return new FailingThread(worker);
                    }));
            SurgeExecutor executor =
                    partitioned ? SurgeExecutor.builder().name("part").buildPartitionOf(pool) : pool;

            // The last round begins after the failure.
            for (boolean lastRound = false; !lastRound; ) {
                lastRound = failureCount.get() > 0;
                runRound(pool, executor);
            }

            pool.close();
        }
    }

    /** Takes workers through start, run, idle and exit. */
    private static void runRound(SurgeExecutor pool, SurgeExecutor executor) {
        BlockingTask tasks = new BlockingTask();
        for (int i = 0; i < TASK_COUNT; i++) {
            // Unlike execute, this is not rejected while the only thread is being replaced.
            executor.getQueue().add(tasks);
        }
        tasks.waitUntilStarted(THREAD_COUNT).releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);
        assertThat(tasks.finished).hasValue(TASK_COUNT);
        waitUntilEqual(pool::getPoolSize, 1);
    }

    @Test
    void poolWorksAfterAFailedStartThatCannotBeLogged() {
        AtomicBoolean failing = new AtomicBoolean(true);
        try (LogCapture log = new LogCapture("unlogged", () -> {
            throw new OutOfMemoryError("injected");
        })) {
            SurgeExecutor pool = start(newBuilder(1, THREAD_COUNT)
                    .name("unlogged")
                    .threadFactory(worker -> failing.getAndSet(false) ? null : new Thread(worker)));

            waitUntil(() -> pool.statistics().threadsStarted() > 0);
            BlockingTask.occupyThreads(pool, THREAD_COUNT);
            assertThat(log.lines).singleElement().asString().contains("cannot start a thread");
        }
    }
}
