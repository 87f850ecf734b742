package io.surgepool.demo;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts the outcomes of a set of requests, as the clients observed them. Guarded by the {@link LoadGenerator}. */
final class RequestRecorder {
    enum Outcome {
        /** Status 200 before the client's timeout. */
        SERVED,
        /** Status 503. */
        REJECTED,
        TIMED_OUT,
        /** Anything else, such as a connection reset. */
        FAILED
    }

    /** {@code p99Millis} is the latency of the served requests, or null if there is none. */
    record Summary(
            int sent,
            int served,
            int rejected,
            int timedOut,
            int failed,
            @Nullable Long p99Millis) {

        boolean isComplete() {
            return sent == served + rejected + timedOut + failed;
        }
    }

    private final Map<Outcome, Integer> outcomeCounts = new EnumMap<>(Outcome.class);
    private final List<Long> latenciesMillis = new ArrayList<>();
    private int sentCount;

    void recordSent() {
        sentCount++;
    }

    void recordOutcome(Outcome outcome, long latencyMillis) {
        outcomeCounts.merge(outcome, 1, Integer::sum);
        if (outcome == Outcome.SERVED) {
            latenciesMillis.add(latencyMillis);
        }
    }

    Summary createSummary() {
        Collections.sort(latenciesMillis);
        return new Summary(
                sentCount,
                outcomeCounts.getOrDefault(Outcome.SERVED, 0),
                outcomeCounts.getOrDefault(Outcome.REJECTED, 0),
                outcomeCounts.getOrDefault(Outcome.TIMED_OUT, 0),
                outcomeCounts.getOrDefault(Outcome.FAILED, 0),
                latenciesMillis.isEmpty() ? null : latenciesMillis.get((latenciesMillis.size() * 99 - 1) / 100));
    }
}
