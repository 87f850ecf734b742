package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.surgepool.config.Setting;
import io.surgepool.internal.metrics.SlidingWindowHistogram;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Tasks that are removed, polled or shed while a worker takes them. */
class RemovalInterleavingTest {
    private static final Duration MAX_WAIT = Duration.ofMillis(100);

    @Test
    void taskIsRunOrRemovedButNeverBoth() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), run.pickInt(1, 2)));
            TestTask task = fixture.newBlockingTask();
            run.race(
                    () -> {
                        fixture.submit(task);
                        fixture.submitBlockingTask();
                    },
                    () -> fixture.remove(fixture.pool, task),
                    () -> PoolFixture.recordRemoval(fixture.pool.getQueue().poll()));
            run.recordCoverage("a task is removed", task.removalCount > 0);
            fixture.assertNoTaskStalled();
            fixture.finish();
        });
    }

    @Test
    void expiredTaskIsShedOnce() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1).maxQueueWait(MAX_WAIT));
            TestTask first = fixture.occupyThreads();
            TestTask late = fixture.occupyThreads();
            run.race(
                    () -> {
                        run.advance(MAX_WAIT.multipliedBy(2));
                        fixture.getEngine().maintenanceLoop.runDueTasks();
                    },
                    first::release,
                    run.pickAction(
                            () -> fixture.remove(fixture.pool, late),
                            fixture.pool::shutdown,
                            fixture::submitBlockingTask));
            run.recordCoverage("it is shed", late.shedCount > 0);
            run.recordCoverage("it runs", late.startCount > 0);
            fixture.assertNoTaskStalled();
            fixture.finish();
        });
    }

    @Test
    void maintenanceLoopShedsWhileEveryWorkerIsBlocked() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1), PoolFixture.Timer.MAINTENANCE);
            fixture.occupyThreads();
            TestTask late = fixture.newBlockingTask();
            if (run.pickBoolean()) {
                run.race(() -> fixture.submit(late), () -> fixture.pool.set(Setting.MAX_QUEUE_WAIT, MAX_WAIT));
            } else {
                run.race(() -> fixture.submit(
                        fixture.addPartition(SurgeExecutor.builder().maxQueueWait(MAX_WAIT)), late));
            }
            run.elapse(MAX_WAIT.multipliedBy(2));
            assertEquals(1, late.shedCount);
            fixture.finish();
        });
    }

    @Test
    void submitRacesWithMaintenanceLoopGoingIdle() {
        explore(run -> {
            PoolFixture fixture =
                    new PoolFixture(run, newPoolBuilder(1, 1).maxQueueWait(MAX_WAIT), PoolFixture.Timer.MAINTENANCE);
            // Ends just after the histograms have rotated, so that an idle loop would park for seconds.
            run.elapse(Duration.ofNanos(SlidingWindowHistogram.getNanosUntilRotation(run.now())));
            run.elapse(Duration.ofSeconds(2));
            run.race(fixture.getEngine().maintenanceLoop::unparkThread, fixture::submitBlockingTask);
            // Queued without waking the loop, so it is shed in time only if the first task did that.
            TestTask late = fixture.newBlockingTask();
            late.accepted = fixture.appendWithoutSignal(late);
            run.elapse(MAX_WAIT.multipliedBy(2));
            assertEquals(1, late.shedCount);
            fixture.finish();
        });
    }

    @Test
    void completedCountNeverDecreases() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1));
            fixture.createIdleWorkers(1);
            fixture.occupyThreads();
            TestTask queued = fixture.occupyThreads();
            long before = fixture.pool.getCompletedTaskCount();
            run.race(
                    () -> fixture.remove(fixture.pool, queued),
                    () -> assertEquals(before, fixture.pool.getCompletedTaskCount()));
            fixture.finish();
        });
    }
}
