package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.config.Setting;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Workers that retire, because they timed out or are being renewed. */
class RetirementInterleavingTest {

    @Test
    void submitRacesWithIdleTimeout() {
        explore(run -> {
            int max = run.pickInt(1, 2);
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, max));
            fixture.createIdleWorkers(max);
            if (max == 2 && run.pickBoolean()) {
                fixture.occupyThreads();
            }
            run.advance(PoolFixture.PAST_IDLE_TIME);
            run.race(fixture::submitBlockingTask, run.pickAction(fixture::submitBlockingTask, () -> {}));
            fixture.assertNoTaskStalled();
            fixture.finish();
        });
    }

    @Test
    void workersTimingOutTogetherStopAtTheMinimum() {
        explore(run -> {
            int min = run.pickInt(1, 2);
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(min, 3));
            fixture.createIdleWorkers(3);
            run.advance(PoolFixture.PAST_IDLE_TIME);
            run.race();
            assertEquals(min, fixture.getLiveThreadCount());
            assertEquals(3, fixture.workers.size(), "threads started");
            fixture.finish();
        });
    }

    @Test
    void pruningLosesNoIdleWorker() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(2, 3));
            fixture.createIdleWorkers(3);
            run.advance(PoolFixture.PAST_IDLE_TIME);
            run.race(fixture.getEngine().signaler.idleWorkers::prune, () -> fixture.submit(fixture.newShortTask()));
            for (int i = 0; i < 3; i++) {
                fixture.occupyThreads();
            }
            assertEquals(3, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void renewalReplacesEveryThreadAndStallsNoTask() {
        explore(run -> {
            int min = run.pickInt(1, 2);
            PoolFixture fixture =
                    new PoolFixture(run, newPoolBuilder(min, 2).set(Setting.THREAD_RENEWAL_DELAY, Duration.ZERO));
            TestTask first = fixture.occupyThreads();
            List<Thread> old = List.copyOf(fixture.workers);
            run.race(fixture.pool::renewThreads, first::release, run.pickAction(fixture::submitBlockingTask, () -> {}));
            fixture.assertNoTaskStalled();
            fixture.releaseAll();
            old.forEach(thread -> assertFalse(thread.isAlive(), "an old thread is left"));
            assertTrue(fixture.getLiveThreadCount() >= min, "the spare threads are back");
            fixture.finish();
        });
    }

    @Test
    void renewalReplacesOneThreadPerDelay() {
        explore(run -> {
            Duration delay = Duration.ofMinutes(1);
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(2, 2).set(Setting.THREAD_RENEWAL_DELAY, delay));
            run.race(fixture.pool::renewThreads);
            assertEquals(3, fixture.workers.size(), "threads started");
            run.elapse(delay.plusSeconds(1));
            assertEquals(4, fixture.workers.size(), "threads started");
            assertEquals(2, fixture.getLiveThreadCount());
            fixture.finish();
        });
    }

    @Test
    void workerThatNeverRunsOutOfTasksIsRenewed() {
        explore(100, run -> {
            Duration delay = Duration.ofMinutes(1);
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1).set(Setting.THREAD_RENEWAL_DELAY, delay));
            TestTask running = fixture.occupyWithRetainedPermit();
            fixture.occupyThreads();
            run.race(fixture.pool::renewThreads);
            run.race(running::release);
            assertEquals(2, fixture.workers.size(), "threads started");

            // The next renewal is not due when the new worker first checks its permit.
            fixture.releaseAll();
            fixture.pool.renewThreads();
            running = fixture.occupyWithRetainedPermit();
            fixture.occupyThreads();
            run.elapse(delay.plusSeconds(1));
            run.race(running::release);
            assertEquals(3, fixture.workers.size(), "threads started");
            fixture.finish();
        });
    }

    @Test
    void workersGoingIdleTogetherAreAllFound() {
        explore(1_000, run -> {
            PoolFixture fixture = new PoolFixture(run, 1, newPoolBuilder(3, 3));
            TestTask first = fixture.occupyThreads();
            TestTask second = fixture.occupyThreads();
            run.race(
                    first::release,
                    second::release,
                    run.pickAction(() -> fixture.submit(fixture.newShortTask()), () -> {}));
            for (int i = 0; i < 3; i++) {
                fixture.occupyThreads();
            }
            assertEquals(3, fixture.countRunning());
            fixture.finish();
        });
    }
}
