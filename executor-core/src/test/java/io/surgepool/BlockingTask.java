package io.surgepool;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A task that holds its thread until it is released or interrupted. One instance may be submitted many times. */
final class BlockingTask implements Runnable {
    final AtomicInteger started = new AtomicInteger();
    final AtomicInteger finished = new AtomicInteger();
    final AtomicInteger interrupted = new AtomicInteger();
    private final Semaphore releases = new Semaphore(0);

    static BlockingTask submit(Executor executor, int times) {
        BlockingTask blockingTask = new BlockingTask();
        for (int i = 0; i < times; i++) {
            executor.execute(blockingTask);
        }
        return blockingTask;
    }

    static BlockingTask occupyThreads(Executor executor, int threads) {
        return submit(executor, threads).waitUntilStarted(threads);
    }

    @Override
    public void run() {
        started.incrementAndGet();
        try {
            releases.acquire();
            finished.incrementAndGet();
        } catch (InterruptedException e) {
            interrupted.incrementAndGet();
        }
    }

    BlockingTask waitUntilStarted(int times) {
        PoolTestBase.waitUntilEqual(started::get, times);
        return this;
    }

    void releaseOne() {
        releases.release();
    }

    void releaseAll() {
        releases.release(Integer.MAX_VALUE / 2);
    }
}
