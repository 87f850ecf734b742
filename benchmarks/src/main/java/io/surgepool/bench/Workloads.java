package io.surgepool.bench;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import org.openjdk.jmh.infra.Blackhole;

/** Blocking and computing workloads for tasks and request handlers. */
public final class Workloads {
    private Workloads() {}

    /** Measured on first use, so that every pool gets the same amount of computing. */
    private static final class Calibration {
        private static final int TOKENS = 100_000;

        static final double TOKENS_PER_MICRO = DoubleStream.generate(() -> {
                    long start = System.nanoTime();
                    Blackhole.consumeCPU(TOKENS);
                    return TOKENS * 1e3 / (System.nanoTime() - start);
                })
                .limit(500)
                .max()
                .orElseThrow();
    }

    /** Returns the argument that keeps {@link Blackhole#consumeCPU} busy for {@code micros}. */
    public static long convertToTokens(long micros) {
        return Math.round(micros * Calibration.TOKENS_PER_MICRO);
    }

    /** Blocks for {@code micros}. A pool may leave a park permit behind, so one park could end early. */
    public static void blockFor(long micros) {
        long deadlineNanos = System.nanoTime() + micros * 1000;
        for (long remainingNanos = micros * 1000;
                remainingNanos > 0 && !Thread.currentThread().isInterrupted(); ) {
            LockSupport.parkNanos(remainingNanos);
            remainingNanos = deadlineNanos - System.nanoTime();
        }
    }

    /** Blocks until the latch opens or the thread is interrupted. */
    public static void awaitRelease(CountDownLatch release) {
        try {
            release.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Blocks {@code threads} of the pool's threads, and returns the latch that releases them. */
    public static CountDownLatch occupyThreads(Executor pool, int threads) throws InterruptedException {
        CountDownLatch running = new CountDownLatch(threads);
        CountDownLatch release = new CountDownLatch(1);
        for (int i = 0; i < threads; i++) {
            pool.execute(() -> {
                running.countDown();
                awaitRelease(release);
            });
        }
        awaitTasks(running);
        return release;
    }

    /** Waits for tasks to count the latch down, and fails if they never do. */
    public static void awaitTasks(CountDownLatch tasks) throws InterruptedException {
        if (!tasks.await(60, TimeUnit.SECONDS)) {
            throw new IllegalStateException(tasks.getCount() + " tasks have not run after a minute");
        }
    }
}
