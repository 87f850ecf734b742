package io.surgepool.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class BlockerCounterTest {
    private final BlockerCounter counter = new BlockerCounter();
    private final Object shared = new Object();
    private final Object other = new Object();
    private long nowNanos;

    /** The blockers are those of the running requests, oldest first. */
    private int takeSample(Object... blockers) {
        for (int i = 0; i < blockers.length; i++) {
            counter.addRequest(blockers[i], blockers.length - i);
        }
        return counter.takeContendingCount(nowNanos);
    }

    @Test
    void countsTheLargestGroupOnOneBlocker() {
        assertThat(takeSample(null, other, other, shared, shared, shared)).isEqualTo(3);
        assertThat(takeSample(null, other, shared)).isZero();
    }

    @Test
    void sampleDuringAHandOffIsNotRemembered() {
        assertThat(takeSample(shared, shared, shared)).isZero();

        assertThat(takeSample(null, shared, shared)).isEqualTo(2);
    }

    @Test
    void poolIsCountedWhileMoreOfItsHoldersWaitOnACondition() {
        for (int i = 0; i < 5; i++) {
            assertThat(takeSample(other, other, other, shared, shared)).isEqualTo(2);
        }
        takeSample(shared, shared);

        assertThat(takeSample(null, shared, shared)).isEqualTo(2);
    }

    @Test
    void severalConditionsAreRemembered() {
        for (Object condition : new Object[] {shared, shared, shared, other, other, other}) {
            takeSample(condition, condition);
        }

        assertThat(takeSample(null, shared, shared, other, other)).isZero();
    }

    @Test
    void conditionIsIgnoredForTenMinutes() {
        for (int i = 0; i < 3; i++) {
            takeSample(shared, shared, shared);
        }

        nowNanos += Duration.ofMinutes(9).toNanos();
        assertThat(takeSample(null, shared, shared)).isZero();
        assertThat(takeSample(null, other, other)).isEqualTo(2);
        nowNanos += Duration.ofMinutes(1).toNanos();
        assertThat(takeSample(null, shared, shared)).isEqualTo(2);
    }
}
