package io.surgepool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shrinking by itself, and limits that change while the pool runs. */
class ResizingTest extends PoolTestBase {

    @Test
    void lowTaskRateLetsSurplusThreadsTimeOut() {
        SurgeExecutor pool = start(newBuilder(10, 100).maxIdleTime(Duration.ofMillis(600)));
        BlockingTask.occupyThreads(pool, 50).releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);

        // A task every millisecond or so: with FIFO wake-ups no thread would reach its idle timeout.
        waitUntil(() -> {
            pool.submit(() -> {}).get();
            return pool.getPoolSize() == 10;
        });

        assertThat(pool.statistics().threadsStarted()).isEqualTo(50);
    }

    @Test
    void allIdleThreadsRetireTogether() {
        // One thread per idle period would take longer than the test waits.
        SurgeExecutor pool = start(newBuilder(10, 200).maxIdleTime(Duration.ofMillis(200)));

        BlockingTask.occupyThreads(pool, 200).releaseAll();

        waitUntilEqual(pool::getPoolSize, 10);
        assertThat(pool.statistics().threadsStarted()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"minimum first", "maximum first", "together"})
    void sizesChangeInAnyOrder(String order) {
        SurgeExecutor pool = start(newBuilder(10, 10).maxIdleTime(Duration.ofMillis(1)));
        for (int[] size : new int[][] {{9, 9}, {40, 60}, {2, 4}}) {
            if (order.equals("together")) {
                pool.update(s -> s.with(Setting.MIN_SPARE_THREADS, size[0]).with(Setting.MAX_THREADS, size[1]));
            } else if (order.equals("minimum first")) {
                pool.set(Setting.MIN_SPARE_THREADS, size[0]);
                pool.set(Setting.MAX_THREADS, size[1]);
            } else {
                pool.set(Setting.MAX_THREADS, size[1]);
                pool.set(Setting.MIN_SPARE_THREADS, size[0]);
            }

            assertThat(pool.getCorePoolSize()).isEqualTo(size[0]);
            assertThat(pool.getMaximumPoolSize()).isEqualTo(size[1]);
            waitUntilEqual(pool::getPoolSize, size[0]);
        }
    }

    @Test
    void raisingTheMaximumStartsQueuedWork() {
        SurgeExecutor pool = start(newBuilder(0, 2));
        BlockingTask blockingTask = BlockingTask.submit(pool, 8).waitUntilStarted(2);

        pool.set(Setting.MAX_THREADS, 8);

        blockingTask.waitUntilStarted(8);
    }

    @Test
    void loweringTheMaximumInterruptsNothingAndLimitsNewTasks() {
        SurgeExecutor pool = start(newBuilder(0, 6));
        BlockingTask running = BlockingTask.occupyThreads(pool, 6);
        BlockingTask queued = BlockingTask.submit(pool, 5);

        pool.set(Setting.MAX_THREADS, 2);
        running.releaseAll();

        waitUntilEqual(running.finished::get, 6);
        waitUntilEqual(pool::getPoolSize, 2);
        queued.waitUntilStarted(2);
        assertThat(pool.getQueueSize()).isEqualTo(3);
    }

    @Test
    void shorterIdleTimeReachesThreadsThatAreAlreadyIdle() {
        SurgeExecutor pool = start(newBuilder(1, 20).maxIdleTime(Duration.ofDays(1)));
        BlockingTask.occupyThreads(pool, 20).releaseAll();
        waitUntilEqual(pool::getActiveCount, 0);

        pool.set(Setting.MAX_IDLE_TIME, Duration.ofMillis(1));

        waitUntilEqual(pool::getPoolSize, 1);
    }

    @Test
    void capacityChangesLiveAndDropsNothing() {
        SurgeExecutor pool = start(newBuilder(0, 1).maxQueueSize(2));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        assertThat(submitUntilRejected(pool, blockingTask)).isEqualTo(2);

        pool.getQueue().setCapacity(5);
        assertThat(submitUntilRejected(pool, blockingTask)).isEqualTo(3);
        pool.set(Setting.MAX_QUEUE_SIZE, 1);

        for (int waiting = 5; waiting > 0; waiting--) {
            assertThat(pool.getQueue()).hasSize(waiting);
            assertThat(submitUntilRejected(pool, blockingTask)).isZero();
            blockingTask.releaseOne();
            blockingTask.waitUntilStarted(7 - waiting);
        }
        assertThat(submitUntilRejected(pool, blockingTask)).isEqualTo(1);
        pool.set(Setting.MAX_QUEUE_SIZE, -1);
        assertThat(pool.getQueue().remainingCapacity()).isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void invalidUpdateChangesNothing() {
        SurgeExecutor pool = start(newBuilder(1, 5));
        Settings before = pool.settings();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.update(s -> s.with("maxThreads", "9").with("maxIdleTime", "soon")));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.update(s -> s.with("maxThreads", "9").with("virtualThreads", "true")))
                .withMessageContaining("cannot change while the pool runs");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.set(Setting.RESERVED_THREADS, 1))
                .withMessageContaining("does not apply to a pool");

        assertThat(pool.settings()).isEqualTo(before);
    }

    @Test
    void renewalReplacesEveryThreadOneAtATime() {
        List<Long> startTimes = new CopyOnWriteArrayList<>();
        List<Thread> threads = new CopyOnWriteArrayList<>();
        SurgeExecutor pool = start(newBuilder(4, 4)
                .set(Setting.THREAD_RENEWAL_DELAY, Duration.ofMillis(100))
                .threadFactory(worker -> {
                    Thread thread = new Thread(worker);
                    synchronized (threads) {
                        startTimes.add(System.nanoTime());
                        threads.add(thread);
                    }
                    return thread;
                }));
        List<Thread> original = List.copyOf(threads);
        long renewedAt = System.nanoTime();

        pool.renewThreads();

        waitUntil(() -> original.stream().noneMatch(Thread::isAlive));
        assertThat(threads).hasSize(8);
        for (int i = 0; i < 4; i++) {
            assertThat(startTimes.get(4 + i) - renewedAt).isGreaterThanOrEqualTo(MILLISECONDS.toNanos(100L * i));
        }
    }

    @Test
    void renewalCanBeSwitchedOff() throws Exception {
        SurgeExecutor pool = start(newBuilder(1, 1).set(Setting.THREAD_RENEWAL_DELAY, Setting.OFF));
        Thread before = pool.submit(Thread::currentThread).get();

        pool.renewThreads();
        pool.submit(() -> {}).get();

        assertThat(pool.submit(Thread::currentThread).get()).isSameAs(before);
    }
}
