package io.surgepool;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.surgepool.config.Setting;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reservations, limits and fairness between the partitions of one pool. */
class PartitionsTest extends PoolTestBase {

    private static SurgeBuilder newPartition(String name) {
        return SurgeExecutor.builder().name(name);
    }

    @Test
    void reservedThreadsAreAvailableInAFullPool() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 10));
        SurgeExecutor admin = newPartition("admin").reservedThreads(2).buildPartitionOf(pool);

        BlockingTask.submit(pool, 50).waitUntilStarted(8);

        assertThat(admin.submit(() -> "served").get()).isEqualTo("served");
        BlockingTask.submit(admin, 3).waitUntilStarted(2);
        assertThat(pool.getQueue()).hasSize(42);
        assertThat(admin.getQueue()).hasSize(1);
        assertThat(pool.getActiveCount()).isEqualTo(10);
    }

    @Test
    void partitionBorrowsUpToItsCapAndQueuesUpToItsCapacity() {
        SurgeExecutor pool = start(newBuilder(0, 10));
        SurgeExecutor jobs = newPartition("jobs")
                .reservedThreads(1)
                .maxThreads(4)
                .maxQueueSize(3)
                .buildPartitionOf(pool);
        BlockingTask blockingTask = new BlockingTask();

        assertThat(submitUntilRejected(jobs, blockingTask)).isEqualTo(7);

        blockingTask.waitUntilStarted(4);
        assertThat(pool.getPoolSize()).isEqualTo(4);
        BlockingTask.submit(pool, 20).waitUntilStarted(6);
    }

    @Test
    void freedThreadsGoToThePartitionWithFewestUnreservedPermits() {
        SurgeExecutor pool = start(newBuilder(0, 9));
        SurgeExecutor first = newPartition("first").buildPartitionOf(pool);
        SurgeExecutor second = newPartition("second").buildPartitionOf(pool);
        BlockingTask early = BlockingTask.occupyThreads(first, 9);
        List<BlockingTask> waiting = Stream.of(first, second, pool)
                .map(each -> BlockingTask.submit(each, 100))
                .toList();

        early.releaseAll();

        waiting.forEach(each -> each.waitUntilStarted(3));
    }

    @Test
    void equalPartitionsAlternateOnOneThread() {
        SurgeExecutor pool = start(newBuilder(0, 1));
        SurgeExecutor other = newPartition("other").buildPartitionOf(pool);
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        List<Character> order = new CopyOnWriteArrayList<>();
        for (int i = 0; i < 3; i++) {
            pool.execute(() -> order.add('p'));
        }
        for (int i = 0; i < 3; i++) {
            other.execute(() -> order.add('o'));
        }

        blockingTask.releaseAll();

        waitUntilEqual(() -> order, List.of('o', 'p', 'o', 'p', 'o', 'p'));
    }

    @Test
    void reservationsAboveMaxThreadsAreRejected() {
        SurgeExecutor pool = start(newBuilder(0, 10));
        SurgeExecutor first = newPartition("first").reservedThreads(6).buildPartitionOf(pool);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> newPartition("second").reservedThreads(4).buildPartitionOf(pool))
                .withMessageContainingAll("add up to 10", "maxThreads=\"10\"");
        assertThatIllegalArgumentException().isThrownBy(() -> pool.set(Setting.MAX_THREADS, 6));
        assertThatIllegalArgumentException().isThrownBy(() -> first.set(Setting.MAX_THREADS, 5));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> newPartition("first").buildPartitionOf(pool));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> newPartition("nested").buildPartitionOf(first));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> newPartition("third").minSpareThreads(1).buildPartitionOf(pool));
        assertThat(pool.getMaximumPoolSize()).isEqualTo(10);
    }

    @Test
    void partitionFollowsThePoolsSettingsUnlessItHasItsOwn() {
        SurgeExecutor pool = start(newBuilder(0, 10).maxQueueSize(5));
        SurgeExecutor follows = newPartition("follows").buildPartitionOf(pool);
        SurgeExecutor own = newPartition("own").maxQueueSize(1).maxThreads(50).buildPartitionOf(pool);

        pool.update(s -> s.with("maxQueueSize", "7").with("maxThreads", "20"));

        assertThat(follows.getQueue().getCapacity()).isEqualTo(7);
        assertThat(own.getQueue().getCapacity()).isEqualTo(1);
        assertThat(own.getMaximumPoolSize()).isEqualTo(20);
    }

    @Test
    void stoppingAPartitionReleasesOnlyItsOwnThreads() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(0, 4));
        SurgeExecutor jobs = newPartition("jobs").reservedThreads(2).buildPartitionOf(pool);
        BlockingTask requests = BlockingTask.submit(pool, 4).waitUntilStarted(2);
        BlockingTask job = BlockingTask.submit(jobs, 3).waitUntilStarted(2);

        assertThat(jobs.shutdownNow()).containsExactly(job);

        assertThat(jobs.awaitTermination(TIMEOUT.toSeconds(), SECONDS)).isTrue();
        assertThat(job.interrupted).hasValue(2);
        requests.waitUntilStarted(4);
        assertThat(requests.interrupted).hasValue(0);
        assertThat(pool.isShutdown()).isFalse();
        assertThat(pool.getCompletedTaskCount()).isEqualTo(2);
    }

    @Test
    void tryExecuteNowUsesTheUnreservedThreads() {
        SurgeExecutor pool = start(newBuilder(0, 3));
        SurgeExecutor admin = newPartition("admin").reservedThreads(1).buildPartitionOf(pool);
        BlockingTask task = new BlockingTask();

        assertThat(Stream.of(pool, pool, pool, admin, admin).map(executor -> executor.tryExecuteNow(task)))
                .containsExactly(true, true, false, true, false);
        task.waitUntilStarted(3);
    }

    @Test
    void shuttingThePoolDownFinishesItsPartitionsWork() {
        SurgeExecutor pool = start(newBuilder(0, 4));
        SurgeExecutor jobs = newPartition("jobs").maxThreads(1).buildPartitionOf(pool);
        BlockingTask job = BlockingTask.submit(jobs, 5);

        pool.shutdown();
        assertThat(submitUntilRejected(jobs, job)).isZero();
        job.releaseAll();
        pool.close();

        assertThat(job.finished).hasValue(5);
        assertThat(jobs.isTerminated()).isTrue();
    }
}
