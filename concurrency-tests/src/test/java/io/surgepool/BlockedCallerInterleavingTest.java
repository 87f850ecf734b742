package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.config.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Callers that wait in {@code put}, {@code take} or a timed {@code execute}. */
class BlockedCallerInterleavingTest {

    @Test
    void blockedProducersAndConsumersComplete() {
        explore(run -> {
            TaskQueue queue = new TaskQueue(run.pickInt(1, 2));
            List<Runnable> taken = new ArrayList<>();
            TestTask one = new TestTask(false);
            TestTask two = new TestTask(false);
            run.race(
                    () -> queue.put(one),
                    () -> queue.put(two),
                    () -> taken.add(queue.take()),
                    () -> taken.add(queue.poll(1, TimeUnit.DAYS)));
            run.assertNoCallerBlocked();
            assertTrue(taken.contains(one) && taken.contains(two));
        });
    }

    @Test
    void interruptedConsumerPropagatesWakeup() {
        explore(run -> {
            TaskQueue queue = new TaskQueue();
            Thread interruptedConsumer = run.spawn(() -> {
                try {
                    queue.add(queue.take());
                } catch (InterruptedException expected) {
                    run.recordCoverage("it is interrupted", true);
                }
            });
            run.recordCoverage("it is interrupted", false);
            run.awaitQuiescence();
            run.race(queue::take, interruptedConsumer::interrupt, () -> queue.add(new TestTask(false)));
            run.assertNoCallerBlocked();
        });
    }

    @Test
    void putRacesWithCapacityIncrease() {
        explore(run -> {
            TaskQueue queue = new TaskQueue(0);
            run.race(() -> queue.put(new TestTask(false)), () -> queue.setCapacity(1));
            run.assertNoCallerBlocked();
        });
    }

    @Test
    void blockedProducersAreAcceptedOrRejected() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1).maxQueueSize(0));
            TestTask first = fixture.occupyThreads();
            run.race(
                    () -> fixture.put(fixture.pool, fixture.newShortTask()),
                    () -> fixture.submitWaiting(fixture.newShortTask()),
                    run.pickAction(
                            first::release, fixture.pool::shutdown, () -> fixture.pool.set(Setting.MAX_QUEUE_SIZE, 2)));
            run.assertNoCallerBlocked();
            fixture.finish();
        });
    }

    @Test
    void putGetsPermitReleasedByAnotherPartition() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 2).maxQueueSize(0));
            SurgeExecutor part = fixture.addPartition(SurgeExecutor.builder().reservedThreads(1));
            TestTask unreservedTask = fixture.occupyThreads(run.pickBoolean() ? part : fixture.pool);
            boolean holdsUnreservedPermit = part.getActiveCount() == 1;
            if (holdsUnreservedPermit) {
                fixture.occupyThreads(part);
            }
            TestTask task = fixture.newBlockingTask();
            run.race(
                    () -> fixture.put(fixture.pool, task),
                    holdsUnreservedPermit ? unreservedTask::release : part::shutdown);
            assertTrue(task.isRunning());
            fixture.finish();
        });
    }

    @Test
    void putGetsPermitOfAnotherPartitionsRemovedTask() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1).maxQueueSize(0));
            SurgeExecutor part = fixture.addPartition(SurgeExecutor.builder());
            TestTask removed = fixture.submit(part, fixture.newShortTask());
            run.race(() -> fixture.put(fixture.pool, fixture.newShortTask()), fixture.pickRemovalAction(part, removed));
            run.assertNoCallerBlocked();
            fixture.finish();
        });
    }

    @Test
    void putGetsCapacityOfStartedTask() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1).maxQueueSize(1));
            SurgeExecutor part = fixture.addPartition(SurgeExecutor.builder());
            TestTask first = fixture.occupyThreads(part);
            fixture.occupyThreads(part);
            TestTask next = fixture.occupyThreads();
            run.race(() -> fixture.put(fixture.pool, fixture.newShortTask()), first::release);
            assertTrue(next.isRunning());
            run.assertNoCallerBlocked();
            fixture.finish();
        });
    }
}
