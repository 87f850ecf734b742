package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.config.Setting;
import org.junit.jupiter.api.Test;

/** Limits that change while tasks come and workers come and go. */
class ResizingInterleavingTest {

    @Test
    void raisingTheMaximumStartsQueuedWork() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), 1));
            fixture.occupyThreads();
            fixture.occupyThreads();
            run.race(() -> fixture.pool.set(Setting.MAX_THREADS, 3), fixture::submitBlockingTask);
            assertEquals(3, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void loweringTheMaximumStallsNoTask() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 3), 3));
            TestTask first = fixture.occupyThreads();
            run.race(() -> fixture.pool.set(Setting.MAX_THREADS, 1), first::release, fixture::submitBlockingTask);
            fixture.assertNoTaskStalled();
            assertEquals(1, fixture.getLiveThreadCount());
            fixture.finish();
        });
    }

    @Test
    void busyWorkersObeyALoweredMaximum() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 2));
            TestTask first = fixture.occupyThreads();
            TestTask second = fixture.occupyWithRetainedPermit();
            fixture.occupyThreads();
            fixture.occupyThreads();
            fixture.pool.set(Setting.MAX_THREADS, 1);
            run.race(run.pickAction(first::release, () -> {}), second::release, () -> {
                int threadCount = fixture.pool.getPoolSize();
                assertTrue(fixture.pool.partition.getRunningCount() <= threadCount, "a retired worker holds no permit");
            });
            assertEquals(1, fixture.countRunning());
            assertEquals(2, fixture.workers.size(), "threads started");
            fixture.finish();
        });
    }

    @Test
    void raisingTheMinimumRacesWithIdleTimeout() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 3));
            fixture.createIdleWorkers(1);
            run.advance(PoolFixture.PAST_IDLE_TIME);
            run.race(() -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 2));
            assertEquals(2, fixture.getLiveThreadCount());
            fixture.finish();
        });
    }

    @Test
    void loweringTheMinimumRacesWithWorkerGoingIdle() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(2, 2));
            TestTask first = fixture.occupyThreads();
            run.race(() -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 0), first::release);
            run.elapse(PoolFixture.PAST_IDLE_TIME);
            assertEquals(0, fixture.getLiveThreadCount());
            fixture.finish();
        });
    }
}
