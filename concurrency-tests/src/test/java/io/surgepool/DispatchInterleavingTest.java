package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.surgepool.config.Setting;
import io.surgepool.internal.engine.Environment;
import io.surgepool.internal.tuning.DispatchTuning;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Submission against workers that start, search, spin and go idle. */
class DispatchInterleavingTest {

    @Test
    void submitRacesWithWorkerGoingIdle() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), run.pickInt(1, 2)));
            TestTask first = fixture.occupyThreads();
            run.race(first::release, fixture::submitBlockingTask);
            fixture.assertNoTaskStalled();
            fixture.finish();
        });
    }

    @Test
    void blockingTasksEachGetAThread() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 3), 3));
            run.race(fixture::submitBlockingTask, fixture::submitBlockingTask, () -> {
                TestTask offered = fixture.newBlockingTask();
                offered.accepted = fixture.pool.getQueue().offer(offered);
            });
            assertEquals(3, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void signalRacesWithIdleWorkerClaim() {
        explore(1_000, run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1));
            run.race(
                    () -> fixture.submit(fixture.newShortTask()),
                    () -> fixture.submit(fixture.newShortTask()),
                    fixture::submitBlockingTask);
            fixture.assertNoTaskStalled();
            fixture.finish();
        });
    }

    @Test
    void noThreadStartsWithoutATaskForIt() {
        explore(run -> {
            int min = run.pickInt(0, 3);
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(min, 5));
            run.race(fixture::submitBlockingTask, fixture::submitBlockingTask);
            assertEquals(2, fixture.countRunning());
            assertEquals(Math.max(min, 2), fixture.workers.size(), "threads started");
            fixture.finish();
        });
    }

    @Test
    void limitsAreExact() {
        explore(run -> {
            int max = run.pickInt(1, 2);
            int capacity = run.pickInt(0, 1);
            PoolFixture fixture =
                    new PoolFixture(run, newPoolBuilder(run.pickInt(0, 1), max).maxQueueSize(capacity));
            run.race(
                    fixture::submitBlockingTask,
                    fixture::submitBlockingTask,
                    fixture::submitBlockingTask,
                    fixture::submitBlockingTask);
            assertEquals(max, fixture.countRunning());
            assertEquals(capacity, fixture.countWaiting());
            assertEquals(max, fixture.workers.size(), "threads started");
            fixture.finish();
        });
    }

    @Test
    void submitRacesWithSpinningWorker() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, 2, newPoolBuilder(run.pickInt(1, 2), 2));
            DispatchTuning tuning = fixture.getEngine().tuning;
            TestTask first = fixture.occupyThreads();
            for (int i = 0; i < 20; i++) {
                tuning.recordWakeup(run.now());
            }
            run.recordCoverage("workers spin", tuning.maySpin());
            run.race(first::release, fixture::submitBlockingTask, fixture::submitBlockingTask);
            assertEquals(2, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void offerRacesWithQueueAttachment() {
        explore(run -> {
            TaskQueue queue = new TaskQueue();
            SurgeBuilder builder =
                    newPoolBuilder(0, 1).environment(new Environment(run::now, 1, _ -> {}, _ -> Runnable::run));
            List<SurgeExecutor> built = new ArrayList<>();
            TestTask task = new TestTask(false);
            run.race(() -> queue.add(task), () -> built.add(new SurgeExecutor(builder, queue)));
            assertEquals(1, task.startCount);
            built.get(0).shutdown();
        });
    }

    @Test
    void growthStopsAtTheMaximum() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, 1, newPoolBuilder(0, 1));
            run.race(fixture::submitBlockingTask, () -> fixture.pool.set(Setting.MIN_SPARE_THREADS, 1));
            assertEquals(1, fixture.workers.size(), "threads started");
            fixture.finish();
        });
    }
}
