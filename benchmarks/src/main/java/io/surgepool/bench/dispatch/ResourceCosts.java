package io.surgepool.bench.dispatch;

import io.surgepool.bench.Options;
import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.Workloads;
import io.surgepool.bench.report.TrialResults;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The overhead of a pool: memory with a long queue, and CPU with light traffic or none. */
final class ResourceCosts {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int QUEUED_TASK_COUNT = 1_000_000;
    private static final int TASKS_PER_SECOND = 25_000;

    private ResourceCosts() {}

    /** Queues one object a million times, so that all growth of the heap is the pool's. */
    static TrialResults<Double> measureBytesPerQueuedTask(List<String> pools) throws Exception {
        TrialResults<Double> results = new TrialResults<>();
        for (String name : pools) {
            PoolFixture pool = PoolFixture.start(name, 8);
            CountDownLatch release = Workloads.occupyThreads(pool.executor(), 8);
            CountDownLatch done = new CountDownLatch(QUEUED_TASK_COUNT);
            Runnable task = done::countDown;
            double before = SystemUtilities.measureLiveHeapMegabytes();
            for (int i = 0; i < QUEUED_TASK_COUNT; i++) {
                pool.executor().execute(task);
            }
            results.add(name, (SystemUtilities.measureLiveHeapMegabytes() - before) * 1e6 / QUEUED_TASK_COUNT);
            release.countDown();
            Workloads.awaitTasks(done);
            pool.stop();
        }
        return results;
    }

    /** All pools idle at once, and each is charged for the threads that appeared while it started and grew. */
    static TrialResults<Double> measureIdleCpu(List<String> pools, double seconds) throws Exception {
        List<PoolFixture> started = new ArrayList<>();
        Map<String, Set<Long>> threads = new HashMap<>();
        for (String name : pools) {
            Set<Long> existingIds = getThreadIds();
            PoolFixture pool = PoolFixture.start(name, BatchShape.DEFAULT_THREAD_COUNT);
            started.add(pool);
            Workloads.occupyThreads(pool.executor(), BatchShape.DEFAULT_THREAD_COUNT)
                    .countDown();
            threads.put(name, findNewThreads(existingIds));
        }
        // Long enough for any pool to notice that it is idle.
        Thread.sleep(2500);
        Map<String, Long> before = new HashMap<>();
        threads.forEach((name, ids) -> before.put(name, sumCpuNanos(ids)));
        Thread.sleep((long) (seconds * 1000));
        TrialResults<Double> results = new TrialResults<>();
        threads.forEach(
                (name, ids) -> results.add(name, (sumCpuNanos(ids) - before.getOrDefault(name, 0L)) / 1e3 / seconds));
        for (PoolFixture pool : started) {
            pool.stop();
        }
        return results;
    }

    /** Counts the pool's own threads, for a second after one of warm-up. */
    static TrialResults<Double> measureCpuAtLowRate(List<String> pools, int rounds) throws Exception {
        TrialResults<Double> results = new TrialResults<>();
        for (int round = 0; round < rounds; round++) {
            for (String name : Options.orderForRound(pools, round)) {
                Set<Long> existingIds = getThreadIds();
                PoolFixture pool = PoolFixture.start(name, BatchShape.DEFAULT_THREAD_COUNT);
                submitForOneSecond(pool);
                long before = sumCpuNanos(findNewThreads(existingIds));
                submitForOneSecond(pool);
                results.add(name, (sumCpuNanos(findNewThreads(existingIds)) - before) / 1e3 / TASKS_PER_SECOND);
                pool.stop();
            }
        }
        return results;
    }

    private static void submitForOneSecond(PoolFixture pool) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(TASKS_PER_SECOND);
        long startNanos = System.nanoTime();
        for (long i = 0; i < TASKS_PER_SECOND; i++) {
            // The gaps are shorter than any sleep.
            while (System.nanoTime() - startNanos < TimeUnit.SECONDS.toNanos(i) / TASKS_PER_SECOND) {
                Thread.onSpinWait();
            }
            pool.executor().execute(done::countDown);
        }
        Workloads.awaitTasks(done);
    }

    private static Set<Long> findNewThreads(Set<Long> existingIds) {
        Set<Long> newIds = getThreadIds();
        newIds.removeAll(existingIds);
        return newIds;
    }

    private static Set<Long> getThreadIds() {
        return LongStream.of(THREADS.getAllThreadIds()).boxed().collect(Collectors.toCollection(HashSet::new));
    }

    private static long sumCpuNanos(Set<Long> threads) {
        return threads.stream().mapToLong(THREADS::getThreadCpuTime).sum();
    }
}
