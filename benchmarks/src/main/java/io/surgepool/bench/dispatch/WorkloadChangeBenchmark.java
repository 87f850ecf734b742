package io.surgepool.bench.dispatch;

import io.surgepool.bench.Workloads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The time that a pool, used to empty tasks, takes to start the blocking ones that are mixed into its next burst. */
@SuppressWarnings("NullAway.Init") // Each shot sets the latch
public class WorkloadChangeBenchmark extends PoolBenchmark {
    private static final int BLOCKING_TASKS = 150;
    private static final int EMPTY_TASKS_BEFORE_EACH = 19;
    private static final long WARMUP_NANOS = TimeUnit.MILLISECONDS.toNanos(40);
    private static final int WARMUP_BATCH_SIZE = 100;

    private CountDownLatch release;

    @Setup
    public void start() throws Exception {
        startPool();
        Workloads.occupyThreads(fixture.executor(), threads).countDown();
    }

    @Setup(Level.Iteration)
    public void runEmptyTasks() throws InterruptedException {
        Executor executor = fixture.executor();
        for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < WARMUP_NANOS; ) {
            CountDownLatch done = new CountDownLatch(WARMUP_BATCH_SIZE);
            for (int i = 0; i < WARMUP_BATCH_SIZE; i++) {
                executor.execute(done::countDown);
            }
            Workloads.awaitTasks(done);
        }
    }

    @Benchmark
    public void submitMixedBurst() throws InterruptedException {
        Executor executor = fixture.executor();
        Executor amongEmptyTasks = blocking -> {
            for (int i = 0; i < EMPTY_TASKS_BEFORE_EACH; i++) {
                executor.execute(() -> {});
            }
            executor.execute(blocking);
        };
        release = Workloads.occupyThreads(amongEmptyTasks, BLOCKING_TASKS);
    }

    @TearDown(Level.Iteration)
    public void release() {
        release.countDown();
    }

    @TearDown
    public void stop() throws Exception {
        fixture.stop();
    }
}
