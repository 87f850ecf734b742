package io.surgepool.bench.soak;

import io.surgepool.SurgeExecutor;
import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.Workloads;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Numbered tasks in batches of every size, on a pool whose threads keep timing out. */
final class TaskSoak {
    private static final int PRODUCERS = 4;
    private static final int MIN_THREADS = 1;
    private static final int TASKS_PER_BLOCKING_TASK = 20_000;

    private final SurgeExecutor pool;
    private final ExecutionTracker tracker;
    private final int tasks;

    TaskSoak(int threads, int tasks) {
        this.tasks = tasks;
        tracker = new ExecutionTracker(tasks);
        pool = SurgeExecutor.builder()
                .minSpareThreads(MIN_THREADS)
                .maxThreads(threads)
                .maxIdleTime(Duration.ofMillis(threads > 200 ? 500 : 5))
                .build();
    }

    /** Runs the tasks in slices. Each begins by growing the pool to its maximum. */
    void runStream(String shape, Report report, Table table) throws Exception {
        ExecutorService producers = Executors.newFixedThreadPool(PRODUCERS);
        int threads = pool.getMaximumPoolSize();
        ResourceMonitor monitor = new ResourceMonitor(shape, report, threads + PRODUCERS);
        try {
            for (int slice = 0; slice < ResourceMonitor.SAMPLE_COUNT; slice++) {
                // Sampling with every thread held makes the samples comparable.
                CountDownLatch release = Workloads.occupyThreads(pool, threads);
                monitor.recordSample(getFirstTaskIndex(slice * PRODUCERS));
                release.countDown();
                List<Callable<Integer>> parts = IntStream.range(slice * PRODUCERS, (slice + 1) * PRODUCERS)
                        .<Callable<Integer>>mapToObj(
                                part -> () -> produceTasks(getFirstTaskIndex(part), getFirstTaskIndex(part + 1)))
                        .toList();
                for (Future<Integer> part : producers.invokeAll(parts)) {
                    part.get();
                }
            }
            requireQuiescent(tasks + (long) threads * ResourceMonitor.SAMPLE_COUNT);
            monitor.addResultRow(table, tasks);
        } finally {
            producers.shutdownNow();
            pool.shutdownNow();
        }
    }

    /** Queues all tasks behind held threads, then lets them run. */
    void runBacklog() throws InterruptedException {
        try {
            CountDownLatch release = Workloads.occupyThreads(pool, pool.getMaximumPoolSize());
            CountDownLatch done = submitBatch(0, tasks);
            release.countDown();
            Workloads.awaitTasks(done);
            requireQuiescent((long) tasks + pool.getMaximumPoolSize());
        } finally {
            pool.shutdownNow();
        }
    }

    private int getFirstTaskIndex(int part) {
        return (int) ((long) tasks * part / (ResourceMonitor.SAMPLE_COUNT * PRODUCERS));
    }

    /** Waits for each batch, so that a stranded task is not rescued by this producer's next one. */
    private int produceTasks(int from, int to) throws InterruptedException {
        SplittableRandom random = new SplittableRandom(from);
        int next = from;
        while (next < to) {
            int size = Math.min(to - next, 1 + random.nextInt(1 << random.nextInt(15)));
            Workloads.awaitTasks(submitBatch(next, size));
            next += size;
        }
        return next;
    }

    private CountDownLatch submitBatch(int first, int size) {
        CountDownLatch done = new CountDownLatch(size);
        for (int i = 0; i < size; i++) {
            int task = first + i;
            pool.execute(() -> {
                if (task % TASKS_PER_BLOCKING_TASK == 0) {
                    Workloads.blockFor(1000);
                }
                tracker.recordExecution(task);
                done.countDown();
            });
        }
        return done;
    }

    private void requireQuiescent(long submitted) throws InterruptedException {
        if (!SystemUtilities.waitUntil(
                Duration.ofSeconds(10),
                () -> pool.getSubmittedCount() == 0
                        && pool.getCompletedTaskCount() == submitted
                        && pool.getPoolSize() == MIN_THREADS)) {
            throw new IllegalStateException("After " + submitted + " tasks the pool shows " + pool.statistics());
        }
        tracker.requireEachRanOnce();
    }
}
