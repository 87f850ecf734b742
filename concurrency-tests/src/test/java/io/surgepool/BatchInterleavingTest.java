package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.surgepool.internal.tuning.DispatchTuning;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Event loops that wait in {@code endOfBatch} for tasks that were expected to be short, and block. */
class BatchInterleavingTest {
    @Test
    void tasksBehindBlockedWorkerStartAfterTheWait() {
        explore(200, run -> {
            PoolFixture fixture = new PoolFixture(run, 2, newPoolBuilder(run.pickInt(1, 4), 4));
            DispatchTuning tuning = fixture.getEngine().tuning;
            run.runOnFastClock(() -> {
                fixture.runShortTasksUntil(
                        tuning.shortTaskMode::isApplicable, "the pool measures a high rate of short tasks");
                Run.Action submitBatch = () -> {
                    fixture.submitBlockingTask();
                    fixture.submitBlockingTask();
                    run.recordCoverage("a task is submitted during the other loop's wait", tuning.defersWakeups());
                    fixture.pool.endOfBatch();
                };
                run.race(submitBatch, submitBatch);
            });

            run.elapse(Duration.ofMillis(2));

            run.assertNoCallerBlocked();
            assertEquals(4, fixture.countRunning());
            fixture.finish();
        });
    }
}
