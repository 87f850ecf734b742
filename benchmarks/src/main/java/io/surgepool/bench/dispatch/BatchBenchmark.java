package io.surgepool.bench.dispatch;

import io.surgepool.bench.Workloads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Each JMH thread is a producer: it submits a batch and waits for all of it. */
public class BatchBenchmark extends PoolBenchmark {
    @Param("1000")
    public int tasks;

    @Param("0")
    public int blockMicros;

    @Param("0")
    public long computeTokens;

    @Setup
    public void start() throws Exception {
        startPool();
    }

    @Benchmark
    public void runBatch() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(tasks);
        Runnable task = createTask(done);
        Executor executor = fixture.executor();
        for (int i = 0; i < tasks; i++) {
            executor.execute(task);
        }
        done.await();
    }

    private Runnable createTask(CountDownLatch done) {
        if (blockMicros == 0 && computeTokens == 0) {
            return done::countDown;
        }
        return () -> {
            Blackhole.consumeCPU(computeTokens);
            if (blockMicros > 0) {
                Workloads.blockFor(blockMicros);
            }
            done.countDown();
        };
    }

    @TearDown
    public void stop() throws Exception {
        fixture.stop();
    }
}
