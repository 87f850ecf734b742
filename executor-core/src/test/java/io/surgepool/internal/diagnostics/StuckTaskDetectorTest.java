package io.surgepool.internal.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Settings;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.worker.RunningTask;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StuckTaskDetectorTest {
    private long nowNanos;
    private final StuckTaskDetector detector = new StuckTaskDetector(() -> nowNanos);
    private final PartitionQueue partition = new PartitionQueue(
            "pool", new ChunkedTaskQueue(), Settings.defaults().with("stuckThreshold", "60s"), null, null, 1);

    @Test
    void pauseDoesNotCountBeforeOrAfterTheTimerWakes() {
        runTimer(10);
        detector.recordPark(TimeUnit.SECONDS.toNanos(1));
        nowNanos += TimeUnit.SECONDS.toNanos(301);
        assertThat(isStuck(0)).isFalse();
        detector.recordUnpark();

        runTimer(48);
        assertThat(isStuck(0)).isFalse();
        runTimer(1);
        assertThat(isStuck(0)).isTrue();
    }

    @Test
    void pauseBeforeATaskStartedIsNotSubtracted() {
        detector.recordPark(0);
        nowNanos += TimeUnit.SECONDS.toNanos(300);
        detector.recordUnpark();
        long startNanos = nowNanos;

        runTimer(60);

        assertThat(isStuck(startNanos)).isTrue();
    }

    private void runTimer(int seconds) {
        for (int i = 0; i < seconds; i++) {
            detector.recordPark(TimeUnit.SECONDS.toNanos(1));
            nowNanos += TimeUnit.SECONDS.toNanos(1);
            detector.recordUnpark();
        }
    }

    private boolean isStuck(long startNanos) {
        RunningTask task = new RunningTask(Thread.currentThread(), partition, nowNanos - startNanos);
        return !detector.selectStuckTasks(List.of(task)).isEmpty();
    }
}
