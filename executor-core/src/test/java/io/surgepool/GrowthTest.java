package io.surgepool;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Idle thread, new thread, queue, rejection: in that order, and with exact limits. */
class GrowthTest extends PoolTestBase {
    private static final int ROUNDS = Integer.getInteger("surgepool.rounds", 2_000);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tomcatIdiomAcceptsThreadsPlusCapacity(boolean callsSetParent) {
        TaskQueue queue = new TaskQueue(200);
        SurgeExecutor pool = track(new SurgeExecutor(1, 20, 10L, MILLISECONDS, queue));
        if (callsSetParent) {
            queue.setParent(pool);
        }
        BlockingTask blockingTask = new BlockingTask();

        assertThat(submitUntilRejected(pool, blockingTask)).isEqualTo(220);

        blockingTask.waitUntilStarted(20);
        assertThat(queue).hasSize(200);
        assertThat(pool.getActiveCount()).isEqualTo(20);
        assertThat(pool.getSubmittedCount()).isEqualTo(220);
        blockingTask.releaseAll();
        waitUntilEqual(pool::getCompletedTaskCount, 220L);
    }

    @Test
    void queueBelongsToOnePool() {
        TaskQueue queue = new TaskQueue();
        track(new SurgeExecutor(0, 1, 1, SECONDS, queue));
        SurgeExecutor other = start(newBuilder(0, 1));

        assertThatIllegalArgumentException().isThrownBy(() -> queue.setParent(other));
        assertThatIllegalArgumentException().isThrownBy(() -> new SurgeExecutor(0, 1, 1, SECONDS, queue));
    }

    @RepeatedTest(20)
    void limitIsExactUnderCompetingProducers() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(2, 8).maxQueueSize(500));
        BlockingTask blockingTask = new BlockingTask();
        AtomicInteger accepted = new AtomicInteger();
        List<Thread> producers = Stream.generate(
                        () -> startThread(() -> accepted.addAndGet(submitUntilRejected(pool, blockingTask))))
                .limit(4)
                .toList();
        for (Thread producer : producers) {
            producer.join();
        }

        assertThat(accepted).hasValue(508);
    }

    @Test
    void taskNeverWaitsBehindABlockedTaskDuringRetirement() throws Exception {
        SurgeExecutor pool = start(newBuilder(1, 2).maxIdleTime(Duration.ofMillis(1)));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        Random delays = new Random(1);

        for (int i = 0; i < ROUNDS; i++) {
            pool.submit(() -> {}).get(TIMEOUT.toSeconds(), SECONDS);
            LockSupport.parkNanos(delays.nextInt(2_000_000));
        }

        assertThat(blockingTask.finished).hasValue(0);
        assertThat(pool.statistics().threadsStarted())
                .as("threads started after a retirement")
                .isGreaterThan(10);
    }

    @Test
    void taskIsNeverLeftWithNoWorker() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 1).maxIdleTime(Duration.ofMillis(1)));
        Random delays = new Random(2);

        for (int i = 0; i < ROUNDS; i++) {
            pool.submit(() -> {}).get(TIMEOUT.toSeconds(), SECONDS);
            LockSupport.parkNanos(800_000 + delays.nextInt(400_000));
        }

        assertThat(pool.getLargestPoolSize()).isEqualTo(1);
        assertThat(pool.statistics().threadsStarted())
                .as("threads started after a retirement")
                .isGreaterThan(10);
    }

    @Test
    void burstGrowsAFreshPool() throws Exception {
        for (int i = 0; i < ROUNDS / 2; i++) {
            SurgeExecutor pool = start(newBuilder(1, 8));
            CyclicBarrier barrier = new CyclicBarrier(8);
            Callable<Integer> awaitBarrier = () -> barrier.await(TIMEOUT.toSeconds(), SECONDS);

            for (Future<Integer> result : pool.invokeAll(Collections.nCopies(8, awaitBarrier))) {
                result.get();
            }

            assertThat(pool.getPoolSize()).isEqualTo(8);
            pool.close();
        }
    }

    @Test
    void blockingTasksAmongShortTasksAllGetThreads() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(2, 51));
        BlockingTask blockingTask = new BlockingTask();
        CountDownLatch shortTasks = new CountDownLatch(50 * 40_000);
        Runnable countDown = shortTasks::countDown;

        for (int i = 0; i < 50; i++) {
            for (int j = 0; j < 40_000; j++) {
                pool.execute(countDown);
            }
            pool.execute(blockingTask);
        }

        await(shortTasks);
        blockingTask.waitUntilStarted(50);
    }

    @RepeatedTest(20)
    void handoffsToIdleThreadsUseNoQueueCapacity() {
        SurgeExecutor pool = start(newBuilder(10, 10).maxQueueSize(1));
        BlockingTask blockingTask = new BlockingTask();

        assertThat(submitUntilRejected(pool, blockingTask)).isEqualTo(11);

        blockingTask.waitUntilStarted(10);
        assertThat(pool.getQueueSize()).isEqualTo(1);
    }

    @Test
    void idleThreadIsUsedBeforeANewOne() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 50));

        for (int i = 0; i < 500; i++) {
            pool.submit(() -> {}).get();
            waitUntilEqual(pool::getSubmittedCount, 0);
        }

        assertThat(pool.statistics().threadsStarted()).isEqualTo(1);
    }

    @Test
    void burstStartsNoMoreThreadsThanTasks() {
        SurgeExecutor pool = start(newBuilder(3, 200));

        BlockingTask.occupyThreads(pool, 40);

        assertThat(pool.getPoolSize()).isEqualTo(40);
    }

    @Test
    void spareThreadsStartAtOnce() {
        assertThat(start(SurgeExecutor.builder()).getPoolSize()).isEqualTo(25);
    }

    @Test
    void smallMaximumLowersTheMinimum() {
        SurgeExecutor pool = start(SurgeExecutor.builder().maxThreads(9));

        assertThat(pool.getCorePoolSize()).isEqualTo(9);
        assertThat(pool.getPoolSize()).isEqualTo(9);
    }

    @Test
    void capacityZeroMeansNoQueue() {
        SurgeExecutor pool = start(newBuilder(0, 1).maxQueueSize(0));

        assertThat(submitUntilRejected(pool, new BlockingTask())).isEqualTo(1);
        assertThat(pool.statistics().rejected()).isEqualTo(1);
    }

    @Test
    void tryExecuteNowNeverQueues() {
        SurgeExecutor pool = start(newBuilder(0, 2));
        BlockingTask blockingTask = new BlockingTask();

        assertThat(pool.tryExecuteNow(blockingTask)).isTrue();
        assertThat(pool.tryExecuteNow(blockingTask)).isTrue();
        assertThat(pool.tryExecuteNow(blockingTask)).isFalse();

        blockingTask.waitUntilStarted(2);
        assertThat(pool.statistics().rejected()).isZero();
    }

    @Test
    void handlerGetsARejectedTaskInsteadOfTheCaller() {
        Map<Runnable, Rejection.Reason> rejected = new HashMap<>();
        SurgeExecutor pool = start(newBuilder(0, 1)
                .maxQueueSize(0)
                .rejectionHandler((task, rejection) -> rejected.put(task, rejection.reason())));
        BlockingTask.occupyThreads(pool, 1);

        BlockingTask whenFull = BlockingTask.submit(pool, 1);
        pool.shutdown();
        BlockingTask whenShutDown = BlockingTask.submit(pool, 1);

        assertThat(rejected)
                .isEqualTo(Map.of(whenFull, Rejection.Reason.FULL, whenShutDown, Rejection.Reason.SHUT_DOWN));
    }

    @Test
    void timedExecuteWaitsForCapacity() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(0, 1).maxQueueSize(0));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        assertThatThrownBy(() -> pool.execute(blockingTask, 5, MILLISECONDS))
                .isInstanceOf(RejectedExecutionException.class);
        CountDownLatch ran = new CountDownLatch(1);
        waitUntilParked(startThread(() -> {
            pool.execute(ran::countDown, 1, DAYS);
            return null;
        }));

        blockingTask.releaseOne();

        await(ran);
    }

    @Test
    void interruptEndsTimedExecuteAndStaysSet() {
        SurgeExecutor pool = start(newBuilder(0, 1).maxQueueSize(0));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> pool.execute(blockingTask, 1, DAYS))
                .isInstanceOf(RejectedExecutionException.class)
                .hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
    }
}
