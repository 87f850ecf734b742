package io.surgepool;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.internal.engine.Environment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Builds pools, and checks after each test that they terminate with nothing left in flight. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class PoolTestBase {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final List<SurgeExecutor> pools = new ArrayList<>();
    private final AtomicLong fakeNanos = new AtomicLong();

    static SurgeBuilder newBuilder(int min, int max) {
        return SurgeExecutor.builder().minSpareThreads(min).maxThreads(max);
    }

    SurgeExecutor start(SurgeBuilder builder) {
        return track(builder.build());
    }

    /** Starts a pool whose clock and maintenance loop run only in {@link #advance}. */
    SurgeExecutor startOnFakeClock(SurgeBuilder builder) {
        return start(builder.environment(new Environment(fakeNanos::get, 2, _ -> {}, _ -> Runnable::run)));
    }

    /** Returns the maintenance loop's next delay. */
    Duration advance(SurgeExecutor pool, long millis) {
        fakeNanos.addAndGet(Duration.ofMillis(millis).toNanos());
        return Duration.ofNanos(pool.engine.maintenanceLoop.runDueTasks());
    }

    void advanceClock(long millis) {
        fakeNanos.addAndGet(Duration.ofMillis(millis).toNanos());
    }

    SurgeExecutor track(SurgeExecutor pool) {
        pools.add(pool);
        return pool;
    }

    @AfterEach
    void assertPoolsTerminate() throws InterruptedException {
        pools.forEach(SurgeExecutor::shutdownNow);
        for (SurgeExecutor pool : pools) {
            assertThat(pool.awaitTermination(TIMEOUT.toSeconds(), SECONDS)).isTrue();
            assertThat(pool.getSubmittedCount()).isZero();
            assertThat(pool.getPoolSize()).isZero();
        }
    }

    static void waitUntil(Callable<Boolean> condition) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(TIMEOUT)
                .until(condition);
    }

    static <T> void waitUntilEqual(Supplier<T> actual, T expected) {
        try {
            waitUntil(() -> expected.equals(actual.get()));
        } catch (ConditionTimeoutException timeout) {
            throw new AssertionError("expected " + expected + " but it stayed " + actual.get(), timeout);
        }
    }

    static void await(CountDownLatch latch) throws InterruptedException {
        assertThat(latch.await(TIMEOUT.toSeconds(), SECONDS))
                .as("latch released")
                .isTrue();
    }

    /** Submits the task until it is rejected, and returns how often it was accepted. */
    static int submitUntilRejected(Executor executor, Runnable task) {
        for (int accepted = 0; accepted < 100_000; accepted++) {
            try {
                executor.execute(task);
            } catch (RejectedExecutionException full) {
                return accepted;
            }
        }
        throw new AssertionError("never rejected");
    }

    static Thread startThread(Callable<?> body) {
        Thread thread = new Thread(new FutureTask<>(body));
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void waitUntilParked(Thread thread) {
        waitUntil(() -> thread.getState() == Thread.State.WAITING || thread.getState() == Thread.State.TIMED_WAITING);
    }
}
