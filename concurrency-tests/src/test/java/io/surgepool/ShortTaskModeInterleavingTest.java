package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.tuning.ShortTaskMode;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Submission while the short-task mode is activated, defers wake-ups, and is deactivated. */
class ShortTaskModeInterleavingTest {
    private static final int MAX_TASKS_TO_DETECT = 500;

    @Test
    void taskBehindBlockedWorkerStarts() {
        explore(300, run -> {
            PoolFixture fixture = enterShortTaskMode(run);
            run.race(fixture::submitBlockingTask, () -> {
                // A pause, which deactivates the mode.
                run.advance(Duration.ofMillis(run.pickInt(0, 1) * 10L));
                fixture.submitBlockingTask();
                run.recordCoverage(
                        "a wake-up is deferred", fixture.getEngine().tuning.defersWakeups());
            });
            assertEquals(3, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void timerThreadEndsWithThePool() {
        explore(100, run -> {
            PoolFixture fixture = enterShortTaskMode(run);
            fixture.pool.shutdown();
            run.race(fixture::releaseAllNow, () -> run.advance(Duration.ofMillis(10)));
            fixture.finish();
        });
    }

    @Test
    void taskBehindBlockedWorkerStartsWhileModeIsActive() {
        explore(100, run -> {
            PoolFixture fixture = enterShortTaskMode(run);
            TestTask task = fixture.newBlockingTask();
            run.runOnFastClock(() -> run.race(() -> {
                fixture.submit(task);
                sustainTaskRate(fixture, task::isWaiting, "the timer starts the task");
            }));
            fixture.finish();
        });
    }

    @Test
    void repeatedStallsRestoreWakeups() {
        explore(50, run -> {
            PoolFixture fixture = enterShortTaskMode(run);
            ShortTaskMode mode = fixture.getEngine().tuning.shortTaskMode;
            run.runOnFastClock(() -> run.race(() -> {
                List<TestTask> tasks =
                        List.of(fixture.newBlockingTask(), fixture.newBlockingTask(), fixture.newBlockingTask());
                tasks.forEach(fixture::submit);
                // There is no thread for the third.
                sustainTaskRate(fixture, () -> tasks.get(0).isWaiting(), "the timer starts a task");
                boolean wasActive = mode.isActive();
                sustainTaskRate(fixture, mode::isActive, "the mode is deactivated");
                run.recordCoverage("the mode is inactive while applicable", wasActive && mode.isApplicable());
            }));
            assertEquals(3, fixture.countRunning());
            fixture.finish();
        });
    }

    /** Appends and removes tasks with no signal, so that the mode stays applicable. */
    private static void sustainTaskRate(PoolFixture fixture, BooleanSupplier waiting, String awaited) {
        ChunkedTaskQueue slots = fixture.pool.partition.tasks;
        ChunkedTaskQueue.Cursor cursor = slots.newCursor();
        for (int i = 0; waiting.getAsBoolean(); i++) {
            assertTrue(i < MAX_TASKS_TO_DETECT, awaited);
            TestTask transientTask = new TestTask(false);
            fixture.appendWithoutSignal(transientTask);
            for (Runnable queued = cursor.next(); queued != null; queued = cursor.next()) {
                if (queued == transientTask && cursor.getEntry(transientTask).take()) {
                    slots.recordRemoval();
                }
            }
        }
    }

    /** Returns a pool with one blocked worker, whose short-task timer has been started and has not yet run. */
    private static PoolFixture enterShortTaskMode(Run run) {
        PoolFixture fixture = new PoolFixture(run, 1, newPoolBuilder(2, 3), PoolFixture.Timer.SHORT_TASKS);
        fixture.occupyThreads();
        run.runOnFastClock(() ->
                fixture.runShortTasksUntil(() -> !fixture.timerThreads.isEmpty(), "a high task rate starts the timer"));
        fixture.timerThreads.get(0).start();
        return fixture;
    }
}
