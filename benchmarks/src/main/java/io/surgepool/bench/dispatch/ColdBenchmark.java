package io.surgepool.bench.dispatch;

import io.surgepool.bench.Workloads;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The time that a new pool takes to have a blocking task running on each thread that it may start. */
@SuppressWarnings("NullAway.Init") // Each shot sets the latch
public class ColdBenchmark extends PoolBenchmark {
    private CountDownLatch release;

    @Setup(Level.Iteration)
    public void start() throws Exception {
        startPool();
        // Lets the spare threads park, and the last pool's threads end.
        Thread.sleep(25);
    }

    @Benchmark
    public void startAllThreads() throws InterruptedException {
        release = Workloads.occupyThreads(fixture.executor(), threads);
    }

    @TearDown(Level.Iteration)
    public void stop() throws Exception {
        release.countDown();
        // Lets the tasks end, or the stop would log that it interrupted them.
        Thread.sleep(10);
        fixture.stop();
    }
}
