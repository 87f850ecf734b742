package io.surgepool.bench.soak;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExecutionTrackerTest {
    @Test
    void duplicateDoesNotHideLoss() {
        ExecutionTracker tracker = new ExecutionTracker(130);
        IntStream.range(0, 129).forEach(tracker::recordExecution);
        tracker.recordExecution(64);
        assertThatIllegalStateException()
                .isThrownBy(tracker::requireEachRanOnce)
                .withMessage("1 tasks were lost and 1 ran again");
    }
}
