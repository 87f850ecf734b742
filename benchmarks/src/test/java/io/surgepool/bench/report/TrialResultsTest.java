package io.surgepool.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TrialResultsTest {
    private final TrialResults<Double> results = new TrialResults<>();

    TrialResultsTest() {
        List.of(20.0, 30.0, 800.0).forEach(figure -> results.add("surge", figure));
        List.of(10.0, 100.0, 200.0).forEach(figure -> results.add("fast", figure));
        List.of(1.0, 2.0, 900.0).forEach(figure -> results.add("slow", figure));
    }

    @Test
    void ratioPairsTheTrialsOfEachRound() {
        assertThat(results.getRatio("surge", "fast", Double::doubleValue)).isEqualTo(2);
    }

    @Test
    void bestPeerHasTheHighestMedian() {
        assertThat(results.findBestPool(List.of("slow", "fast", "absent"), Double::doubleValue))
                .isEqualTo("fast");
    }

    @Test
    void poolThatDidNotRunGetsNoVerdict() {
        assertThat(Target.atMost(1).formatResult(results.getRatio("surge", "absent", Double::doubleValue)))
                .isEqualTo("-");
    }

    @Test
    void verdictIsOnTheUnroundedValue() {
        assertThat(Target.atLeast(2).formatResult(2)).isEqualTo("2.00 (>= 2: met)");
        assertThat(Target.atLeast(2).formatResult(1.999)).contains("MISSED");
        assertThat(Target.atMost(20).formatResult(Double.POSITIVE_INFINITY)).contains("MISSED");
    }
}
