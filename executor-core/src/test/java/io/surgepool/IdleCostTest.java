package io.surgepool;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.monitor.RejectionReason;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** When the maintenance loop is active, and when it is idle. */
class IdleCostTest extends PoolTestBase {
    private static final Duration CHECK_INTERVAL = ofMillis(500);

    @Test
    void idleLoopWakesOnlyToRotateHistograms() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1).maxQueueWait(ofMillis(100)));

        assertThat(advance(pool, 2_000)).isEqualTo(ofSeconds(8));
        assertThat(advance(pool, 8_000)).isEqualTo(ofSeconds(10));
    }

    @Test
    void loopIsActiveUntilOneSecondAfterTheLastTask() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        BlockingTask task = BlockingTask.occupyThreads(pool, 1);
        assertThat(advance(pool, 1_000)).isEqualTo(CHECK_INTERVAL);
        assertThat(advance(pool, 2_000)).isEqualTo(CHECK_INTERVAL);

        task.releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);

        assertThat(advance(pool, 500)).isEqualTo(CHECK_INTERVAL);
        assertThat(advance(pool, 500)).isEqualTo(ofSeconds(6));
    }

    @Test
    void rejectedRequestActivatesTheLoop() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        assertThat(advance(pool, 2_000)).isGreaterThan(CHECK_INTERVAL);

        FakeRequestSource requests = FakeRequestSource.attachTo(pool);
        requests.reject(RejectionReason.QUEUE_TIMEOUT, 1);

        assertThat(advance(pool, 1)).isEqualTo(CHECK_INTERVAL);
    }

    @Test
    void loopLogsEndOfOverloadBeforeGoingIdle() {
        try (LogCapture log = new LogCapture("idle-pool")) {
            SurgeExecutor pool =
                    startOnFakeClock(newBuilder(0, 1).name("idle-pool").maxQueueSize(0));
            BlockingTask task = BlockingTask.occupyThreads(pool, 1);
            submitUntilRejected(pool, task);
            task.releaseAll();
            waitUntilEqual(pool::getSubmittedCount, 0);

            assertThat(advanceUntilIdle(pool)).isBetween(5_000L, 7_000L);
            assertThat(log.lines).last().asString().contains("no longer overloaded");
        }
    }

    @Test
    void loopRestoresQueueTimeoutBeforeGoingIdle() {
        SurgeExecutor pool = startOnFakeClock(
                newBuilder(1, 1).maxQueueWait(ofSeconds(30)).rejectionHandler((task, rejection) -> {}));
        BlockingTask stuck = BlockingTask.occupyThreads(pool, 1);
        BlockingTask.submit(pool, 1);
        advance(pool, 31_000);
        assertThat(pool.partition.timeout.isStanding()).isTrue();
        stuck.releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);

        advanceUntilIdle(pool);

        assertThat(pool.partition.timeout.isStanding()).isFalse();
    }

    private long advanceUntilIdle(SurgeExecutor pool) {
        long millis = 0;
        do {
            millis += CHECK_INTERVAL.toMillis();
            assertThat(millis).as("time active").isLessThan(60_000);
        } while (advance(pool, CHECK_INTERVAL.toMillis()).compareTo(CHECK_INTERVAL) <= 0);
        return millis;
    }
}
