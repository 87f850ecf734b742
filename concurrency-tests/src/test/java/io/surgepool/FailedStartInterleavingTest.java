package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.surgepool.config.Setting;
import io.surgepool.internal.engine.MaintenanceLoop;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Thread starts that fail, against other submitters, the retry and shutdown. */
class FailedStartInterleavingTest {
    private static final Duration PAST_RETRY = Duration.ofNanos(MaintenanceLoop.RETRY_DELAY_NANOS * 3 / 2);

    @Test
    void taskIsRejectedOrRunsButNeverBoth() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 2), PoolFixture.Timer.MAINTENANCE);
            fixture.failingStartCount = run.pickInt(1, 2);
            run.race(fixture::submitBlockingTask, fixture::submitBlockingTask);
            awaitRetries(run);
            fixture.assertNoTaskStalled();
            fixture.finish();
        });
    }

    @Test
    void poolWithNoThreadRejects() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 1));
            fixture.failingStartCount = 1;
            TestTask task = fixture.newShortTask();
            run.race(() -> fixture.submit(task), fixture.getEngine().maintenanceLoop::runDueTasks);
            assertFalse(task.isWaiting());
            fixture.finish();
        });
    }

    @Test
    void taskBehindBlockedWorkerGetsTheRetry() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 2), PoolFixture.Timer.MAINTENANCE);
            fixture.occupyThreads();
            run.elapse(PAST_RETRY);
            fixture.failingStartCount = run.pickInt(1, 2);
            run.race(fixture::submitBlockingTask, fixture.getEngine().maintenanceLoop::runDueTasks);
            awaitRetries(run);
            assertEquals(2, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void spareThreadsGetTheRetry() {
        explore(run -> {
            PoolFixture fixture =
                    new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), 2), PoolFixture.Timer.MAINTENANCE);
            run.elapse(PAST_RETRY);
            fixture.failingStartCount = 1;
            run.race(
                    () -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 2),
                    fixture.getEngine().maintenanceLoop::runDueTasks);
            awaitRetries(run);
            assertEquals(2, fixture.getLiveThreadCount());
            fixture.finish();
        });
    }

    @Test
    void idleWorkerTakesTheTaskThatAFailedStartWasFor() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(1, 2), run.pickInt(2, 3)));
            TestTask first = fixture.occupyThreads();
            fixture.failingStartCount = Integer.MAX_VALUE;
            run.race(
                    first::release,
                    fixture::submitBlockingTask,
                    run.pickAction(() -> {}, () -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 3)));
            assertEquals(1, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void failedStartDoesNotBlockTermination() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 1));
            fixture.failingStartCount = Integer.MAX_VALUE;
            run.race(
                    run.pickAction(fixture::submitBlockingTask, () -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 1)),
                    () -> fixture.pool.shutdownNow().forEach(PoolFixture::recordRemoval));
            fixture.finish();
        });
    }

    // Ends before the maintenance loop's periodic check, which would hide a lost unpark.
    private static void awaitRetries(Run run) {
        for (int i = 0; i < 3; i++) {
            run.elapse(PAST_RETRY);
        }
    }
}
