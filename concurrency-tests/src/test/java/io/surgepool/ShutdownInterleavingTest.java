package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.config.Setting;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Shutdown against submission and against workers in every state. */
class ShutdownInterleavingTest {

    @Test
    void acceptedTasksRunAndThePoolEnds() {
        explore(1_000, run -> {
            PoolFixture fixture =
                    new PoolFixture(run, newPoolBuilder(run.pickInt(0, 2), 2), PoolFixture.Timer.MAINTENANCE);
            run.race(
                    fixture.pool::shutdown,
                    () -> fixture.submit(fixture.newShortTask()),
                    () -> fixture.submit(fixture.newShortTask()));
            assertTrue(fixture.pool.isTerminated());
            fixture.finish();
        });
    }

    @Test
    void poolDoesNotEndBeforeItsTasks() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), 1));
            SurgeExecutor target = run.pickBoolean() ? fixture.pool : fixture.addPartition(SurgeExecutor.builder());
            TestTask task = fixture.newBlockingTask();
            run.race(fixture.pool::shutdown, () -> fixture.submit(target, task));
            assertEquals(task.accepted, task.isRunning());
            assertEquals(!task.accepted, fixture.pool.isTerminated());
            assertEquals(!task.accepted, target.isTerminated());
            fixture.finish();
        });
    }

    @Test
    void shutdownNowReturnsOrInterruptsEveryTask() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), run.pickInt(1, 2)));
            SurgeExecutor target = run.pickBoolean() ? fixture.pool : fixture.addPartition(SurgeExecutor.builder());
            run.race(
                    () -> fixture.pool.shutdownNow().forEach(PoolFixture::recordRemoval),
                    fixture::submitBlockingTask,
                    () -> fixture.submit(target, fixture.newBlockingTask()));
            assertEquals(0, fixture.countRunning(), "tasks that missed the interrupt");
            assertTrue(fixture.pool.isTerminated());
            fixture.finish();
        });
    }

    @Test
    void shutdownRacesWithResizingAndRenewal() {
        explore(run -> {
            PoolFixture fixture =
                    new PoolFixture(run, newPoolBuilder(1, 2).set(Setting.THREAD_RENEWAL_DELAY, Duration.ZERO));
            run.race(
                    fixture.pool::shutdown,
                    run.pickAction(fixture.pool::renewThreads, () -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 2)));
            fixture.finish();
        });
    }

    @Test
    void maintenanceLoopEndsIfCallbackConsumesItsUnpark() {
        explore(run -> {
            Duration maxWait = Duration.ofMillis(100);
            TestTask slowCallback = new TestTask(true);
            Triage triage = task -> {
                slowCallback.run();
                return Triage.Verdict.PATIENT;
            };
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1), PoolFixture.Timer.MAINTENANCE);
            SurgeExecutor part = fixture.addPartition(
                    SurgeExecutor.builder().maxQueueWait(maxWait).triage(triage));
            TestTask first = fixture.occupyThreads();
            TestTask late = fixture.occupyThreads(part);
            run.elapse(maxWait.multipliedBy(2));
            assertTrue(slowCallback.isRunning());
            fixture.remove(part, late);
            run.race(first::release, fixture.pool::shutdown);
            run.race(slowCallback::release);
            fixture.finish();
        });
    }
}
