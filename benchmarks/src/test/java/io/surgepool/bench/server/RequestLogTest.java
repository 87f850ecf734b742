package io.surgepool.bench.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RequestLogTest {
    /** 100 requests a second for 10 s, of 500 ms each. */
    private static RequestLog createLog(double firstServedSeconds) {
        return new RequestLog(Arrival.createEvenlySpaced("/", 0, 10, 100).stream()
                .map(arrival ->
                        new RequestResult(arrival, 0, 500, arrival.seconds() < firstServedSeconds ? 503 : 200, 0))
                .toList());
    }

    @Test
    void goodputCountsResponsesByTheirEndTime() {
        assertThat(createLog(4).computeServedPerSecond(4, 5)).isEqualTo(50);
        assertThat(createLog(4).computeServedPercent()).isEqualTo(60);
    }

    @Test
    void unservedRequestsHaveInfiniteLatency() {
        assertThat(createLog(1).computeLatencyMillis(0.99)).isInfinite();
        assertThat(createLog(1).computeServedLatencyMillis(0.99)).isEqualTo(500);
        assertThat(createLog(10).computeServedLatencyMillis(0.99)).isInfinite();
    }

    @Test
    void recoveryEndsWithTheLastSecondOfFailures() {
        assertThat(createLog(1).computeRecoverySeconds(2, 10)).isZero();
        assertThat(createLog(3.5).computeRecoverySeconds(2, 10)).isEqualTo(2);
        assertThat(createLog(9.5).computeRecoverySeconds(2, 10)).isInfinite();
    }

    @Test
    void poissonArrivalsHaveTheGivenRate() {
        assertThat(Arrival.createPoisson(new SplittableRandom(1), "/{id}", 5, 15, 1000))
                .hasSizeBetween(9700, 10_300)
                .allMatch(arrival -> arrival.seconds() >= 5
                        && arrival.seconds() < 15
                        && arrival.uri().matches("/\\d+"));
    }
}
