package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.config.Setting;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The limit on queue time, on a fake clock. */
class SheddingTest extends PoolTestBase {
    private final List<Runnable> shed = new CopyOnWriteArrayList<>();

    private SurgeBuilder newBuilderWithTimeout(long millis) {
        return newBuilder(1, 1)
                .maxQueueWait(Duration.ofMillis(millis))
                .rejectionHandler((task, rejection) -> shed.add(task));
    }

    @Test
    void eachTaskStartsInTimeOrIsShedOnce() {
        SurgeExecutor pool = startOnFakeClock(newBuilderWithTimeout(250));
        List<BlockingTask> tasks =
                Stream.generate(() -> BlockingTask.submit(pool, 1)).limit(50).toList();

        for (int i = 0; i < 3; i++) {
            tasks.get(i).waitUntilStarted(1);
            advance(pool, 100);
            tasks.get(i).releaseAll();
        }

        waitUntilEqual(pool::getSubmittedCount, 0);
        assertThat(shed).containsExactlyElementsOf(tasks.subList(3, 50));
        assertThat(tasks.subList(3, 50)).allMatch(task -> task.started.get() == 0);
        assertThat(pool.statistics().shed()).isEqualTo(47);
        assertThat(pool.getCompletedTaskCount()).isEqualTo(3);
    }

    @Test
    void workerShedsExpiredTaskBeforeTheSweep() {
        SurgeExecutor pool = startOnFakeClock(newBuilderWithTimeout(250));
        BlockingTask running = BlockingTask.occupyThreads(pool, 1);
        BlockingTask late = BlockingTask.submit(pool, 1);

        advanceClock(251);
        running.releaseAll();

        waitUntilEqual(pool::getSubmittedCount, 0);
        assertThat(shed).containsExactly(late);
        assertThat(late.started).hasValue(0);
    }

    @Test
    void burstsThatClearInTimeLoseNothingHoweverManyFollowEachOther() {
        SurgeExecutor pool = startOnFakeClock(newBuilderWithTimeout(500));

        for (int burst = 0; burst < 5; burst++) {
            BlockingTask tasks = BlockingTask.submit(pool, 5);
            for (int i = 1; i <= 5; i++) {
                tasks.waitUntilStarted(i);
                advance(pool, 100);
                tasks.releaseOne();
            }
            waitUntilEqual(pool::getActiveCount, 0);
        }

        assertThat(shed).isEmpty();
        assertThat(pool.getCompletedTaskCount()).isEqualTo(25);
    }

    @Test
    void persistentBacklogShortensTimeoutUntilItClears() {
        SurgeExecutor pool = startOnFakeClock(newBuilderWithTimeout(500));
        BlockingTask stuck = BlockingTask.occupyThreads(pool, 1);
        for (int i = 0; i < 60; i++) {
            BlockingTask.submit(pool, 1);
            advance(pool, 10);
        }
        assertThat(pool.statistics().oldestQueued()).isLessThanOrEqualTo(Duration.ofMillis(25));
        assertThat(shed).hasSize(58);

        pool.getQueue().clear();
        stuck.releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);
        advance(pool, 250);

        BlockingTask.occupyThreads(pool, 1);
        BlockingTask.submit(pool, 1);
        advance(pool, 499);
        assertThat(shed).hasSize(58);
    }

    @Test
    void withNoLimitNothingIsShed() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        BlockingTask.submit(pool, 3).waitUntilStarted(1);

        advance(pool, 86_400_000);

        assertThat(pool.getQueueSize()).isEqualTo(2);
    }

    @Test
    void futureOfAShedTaskFails() {
        SurgeExecutor pool = startOnFakeClock(newBuilderWithTimeout(100));
        BlockingTask.occupyThreads(pool, 1);
        Future<Integer> ours = pool.submit(() -> 1);
        FutureTask<Integer> foreign = new FutureTask<>(() -> 1);
        pool.execute(foreign);

        advance(pool, 101);

        assertThatThrownBy(ours::get)
                .hasCauseInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("after 101 ms");
        assertThat(foreign).isCancelled();
        assertThat(shed).hasSize(2);
        assertThat(pool.statistics().failed()).isZero();
    }

    @Test
    void invokeAnyFailsWhenAllItsTasksAreShed() {
        SurgeExecutor pool = start(newBuilder(1, 1));
        BlockingTask.occupyThreads(pool, 1);
        pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(5));

        assertThatThrownBy(() -> pool.invokeAny(List.of(() -> 1, () -> 2)))
                .isInstanceOf(ExecutionException.class)
                .hasCauseInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void tasksThatWrapAFutureAreNotShed() throws Exception {
        SurgeExecutor pool = startOnFakeClock(newBuilderWithTimeout(100));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        CompletableFuture<Integer> stage = CompletableFuture.supplyAsync(() -> 1, pool);
        Future<Integer> completion = new ExecutorCompletionService<Integer>(pool).submit(() -> 2);

        advance(pool, 1_000);
        blockingTask.releaseAll();

        assertThat(stage.get() + completion.get()).isEqualTo(3);
    }

    @Test
    void triageSelectsTheRejectedTasks() {
        BlockingTask essential = new BlockingTask();
        BlockingTask nonSheddable = new BlockingTask();
        List<Runnable> delayed = new CopyOnWriteArrayList<>();
        SurgeExecutor pool =
                startOnFakeClock(newBuilderWithTimeout(100).maxQueueSize(2).triage(new Triage() {
                    @Override
                    public Verdict classify(Runnable task) {
                        return task == essential
                                ? Verdict.ESSENTIAL
                                : task == nonSheddable ? Verdict.PATIENT : Verdict.SHEDDABLE;
                    }

                    @Override
                    public void delayed(Runnable task) {
                        delayed.add(task);
                    }
                }));
        BlockingTask.occupyThreads(pool, 1);
        pool.execute(nonSheddable);
        BlockingTask ordinary = BlockingTask.submit(pool, 1);

        pool.execute(nonSheddable);
        pool.execute(essential);
        assertThat(shed).containsExactly(nonSheddable);
        assertThat(delayed).containsExactly(essential);

        advance(pool, 101);
        assertThat(shed).containsExactly(nonSheddable, ordinary);
        assertThat(pool.getQueue()).containsExactly(nonSheddable, essential);
    }

    @Test
    void sheddingBehindAStuckHeadUsesNoMemory() {
        Runnable pinned = () -> {};
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1)
                .maxQueueWait(Duration.ofMillis(1))
                .triage(task -> task == pinned ? Triage.Verdict.PATIENT : Triage.Verdict.SHEDDABLE));
        BlockingTask.occupyThreads(pool, 1);
        pool.execute(pinned);
        long before = getUsedHeapBytes();

        for (int round = 0; round < 2_000; round++) {
            BlockingTask.submit(pool, 1_000);
            advance(pool, 2);
        }

        assertThat(pool.getQueue()).containsExactly(pinned);
        // Two million slots would hold 24 MB.
        assertThat(getUsedHeapBytes() - before).isLessThan(8_000_000);
    }

    private static long getUsedHeapBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
