package io.surgepool.internal.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The heuristics on a fake clock, with no pool. */
class DispatchTuningTest {
    private static final long MILLISECOND = 1_000_000;

    private final FakeLoad load = new FakeLoad();
    private long nowNanos;
    private long nanosPerRead;
    private int finishedPerRead;
    private int timerStartCount;
    private Runnable afterWakeup = () -> {};

    /** For each wake-up, whether the event loop was waiting. */
    private final List<Boolean> wakeupsDuringWait = new ArrayList<>();

    private static final class FakeLoad implements LoadSource {
        int queuedCount;
        long finishedCount;
        long totalRunNanos;

        @Override
        public boolean hasStartableTask() {
            return queuedCount > 0;
        }

        @Override
        public int getRunningCount() {
            return 0;
        }

        @Override
        public long getDemand() {
            return queuedCount;
        }

        @Override
        public long getFinishedCount() {
            return finishedCount;
        }

        @Override
        public long getTotalRunNanos() {
            return totalRunNanos;
        }

        @Override
        public long getOldestWaitNanos(long nowNanos) {
            return -1;
        }

        @Override
        public boolean hasQueueTimeout() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }
    }

    private long readClock() {
        nowNanos += nanosPerRead;
        load.finishedCount += finishedPerRead;
        return nowNanos;
    }

    private DispatchTuning createTuning(int cores) {
        AtomicReference<DispatchTuning> tuning = new AtomicReference<>();
        tuning.set(new DispatchTuning(load, this::readClock, cores, _ -> timerStartCount++, () -> {
            wakeupsDuringWait.add(tuning.get().defersWakeups());
            afterWakeup.run();
        }));
        return tuning.get();
    }

    /** Completes the tasks in one millisecond. */
    private void completeTasks(DispatchTuning tuning, int count, long runNanos) {
        nowNanos += MILLISECOND;
        load.finishedCount += count;
        load.totalRunNanos += count * runNanos;
        tuning.updateLoad();
    }

    /** Each later clock read advances the time by 10 µs and finishes a task. */
    private DispatchTuning createTuningWithFinishingTasks(int queuedCount) {
        DispatchTuning tuning = createTuning(2);
        completeTasks(tuning, 50, 15_000);
        load.queuedCount = queuedCount;
        nanosPerRead = 10_000;
        finishedPerRead = 1;
        return tuning;
    }

    private void earnMaxCredit(DispatchTuning tuning) {
        for (int i = 0; i < 20; i++) {
            tuning.recordWakeup(nowNanos);
        }
    }

    @Test
    void searchLimitHasThreeOutcomes() {
        assertThat(createTuning(1).getSearchLimit()).isOne();
        DispatchTuning tuning = createTuning(8);
        assertThat(tuning.getSearchLimit()).isEqualTo(Integer.MAX_VALUE);
        completeTasks(tuning, 1, 50_000);
        assertThat(tuning.getSearchLimit()).isEqualTo(8);
        completeTasks(tuning, 1, 500);
        assertThat(tuning.getSearchLimit()).isOne();
    }

    @Test
    void failedSpinsDisableSpinningUntilAWakeupEarnsCredit() {
        DispatchTuning tuning = createTuning(2);
        completeTasks(tuning, 1, 500);
        assertThat(tuning.maySpin()).isFalse();
        earnMaxCredit(tuning);
        load.queuedCount = 1;
        assertThat(tuning.spin()).isTrue();
        load.queuedCount = 0;

        for (int i = 0; i < 4; i++) {
            assertThat(tuning.maySpin()).isTrue();
            assertThat(tuning.spin()).isFalse();
        }
        assertThat(tuning.maySpin()).isFalse();

        tuning.recordWakeup(nowNanos - MILLISECOND);
        assertThat(tuning.maySpin()).isFalse();
        tuning.recordWakeup(nowNanos);
        assertThat(tuning.maySpin()).isTrue();
    }

    @Test
    void noWorkerSpinsForTasksThatBlock() {
        DispatchTuning tuning = createTuning(2);
        completeTasks(tuning, 1, MILLISECOND);
        earnMaxCredit(tuning);

        assertThat(tuning.maySpin()).isFalse();
    }

    @Test
    void shortTaskTimerStartsOnlyForShortTasksAtAHighRate() {
        DispatchTuning tuning = createTuning(2);
        completeTasks(tuning, 100, 15_000);
        completeTasks(tuning, 10, 500);
        assertThat(timerStartCount).isZero();

        completeTasks(tuning, 100, 500);
        completeTasks(tuning, 100, 500);

        assertThat(timerStartCount).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "2, 50, 15000, 1, true",
        "2, 50, 40000, 16, false",
        "2, 2, 15000, 16, false",
        "1, 50, 15000, 3, false",
        "1, 50, 15000, 4, true"
    })
    void eventLoopWaitsOnlyForShortTasksAtAHighRate(
            int cores, int tasksPerMillisecond, long runNanos, int queuedCount, boolean expectedWait) {
        DispatchTuning tuning = createTuning(cores);
        completeTasks(tuning, tasksPerMillisecond, runNanos);
        load.queuedCount = queuedCount;

        tuning.awaitBatch();

        assertThat(wakeupsDuringWait.isEmpty()).isNotEqualTo(expectedWait);
    }

    @ParameterizedTest
    @CsvSource({"8, 16, 0", "8, 17, 1", "8, 60, 3", "8, 1000, 7", "2, 1000, 1", "1, 1000, 0"})
    void waitWakesWorkersInProportionToTheQueuedWork(int cores, int queuedCount, int expectedExtraWorkers) {
        DispatchTuning tuning = createTuning(cores);
        completeTasks(tuning, 50, 15_000);
        load.queuedCount = queuedCount;

        tuning.awaitBatch();

        assertThat(wakeupsDuringWait).filteredOn(Boolean::booleanValue).hasSize(expectedExtraWorkers);
        assertThat(wakeupsDuringWait.getLast())
                .as("the last wake-up follows the wait")
                .isFalse();
    }

    @Test
    void waitEndsAtItsDeadlineAlthoughTasksKeepFinishing() {
        DispatchTuning tuning = createTuningWithFinishingTasks(1);
        long startNanos = nowNanos;

        tuning.awaitBatch();

        assertThat(nowNanos - startNanos).isBetween(BatchWaiter.MAX_WAIT_NANOS, BatchWaiter.MAX_WAIT_NANOS + 50_000);
    }

    @Test
    void waitEndsWhenAWorkerBecomesIdle() {
        DispatchTuning tuning = createTuningWithFinishingTasks(20);
        long startNanos = nowNanos;
        afterWakeup = tuning::recordIdle;

        tuning.awaitBatch();

        assertThat(nowNanos - startNanos).isLessThan(50_000);
    }

    @Test
    void submitterWakesOneWorkerOnceItIsKnownToWait() {
        DispatchTuning tuning = createTuning(8);
        completeTasks(tuning, 50, 15_000);
        assertThat(tuning.getSearchLimit()).isEqualTo(8);

        tuning.awaitBatch();
        assertThat(tuning.getSearchLimit()).isOne();

        completeTasks(tuning, 50, MILLISECOND);
        assertThat(tuning.getSearchLimit()).isEqualTo(8);
    }
}
