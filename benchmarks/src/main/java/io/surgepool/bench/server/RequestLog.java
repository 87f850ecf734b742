package io.surgepool.bench.server;

import io.surgepool.bench.report.TrialResults;
import java.util.List;
import java.util.function.Predicate;

/** The attempts of a run. A statistic of no attempts is NaN. */
public record RequestLog(List<RequestResult> results) {

    public RequestLog filter(Predicate<RequestResult> condition) {
        return new RequestLog(results.stream().filter(condition).toList());
    }

    public RequestLog filterByPath(String prefix) {
        return filter(result -> result.arrival().uri().startsWith(prefix));
    }

    public RequestLog filterByArrival(double startSeconds, double endSeconds) {
        return filter(result ->
                result.arrival().seconds() >= startSeconds && result.arrival().seconds() < endSeconds);
    }

    public long count(Predicate<RequestResult> condition) {
        return results.stream().filter(condition).count();
    }

    public double computeServedPercent() {
        return 100.0 * count(RequestResult::isServed) / results.size();
    }

    /** Returns the rate of responses that arrived in the interval and before their client's timeout. */
    public double computeServedPerSecond(double startSeconds, double endSeconds) {
        return count(result -> result.isServed()
                        && result.getEndSeconds() >= startSeconds
                        && result.getEndSeconds() < endSeconds)
                / (endSeconds - startSeconds);
    }

    /** Returns a latency percentile of the served attempts, or infinity if there were attempts and none was served. */
    public double computeServedLatencyMillis(double quantile) {
        RequestLog served = filter(RequestResult::isServed);
        return (served.results.isEmpty() ? this : served).computeLatencyMillis(quantile);
    }

    /** Returns a latency percentile of all attempts, in which one that was not served takes infinite time. */
    public double computeLatencyMillis(double quantile) {
        return TrialResults.computePercentile(
                results.stream()
                        .mapToDouble(result -> result.isServed() ? result.latencyMillis() : Double.POSITIVE_INFINITY),
                quantile);
    }

    /**
     * Returns the whole seconds from {@code startSeconds} after which 90% of the first attempts in every second were
     * served, or infinity if that does not hold for the last second.
     */
    public double computeRecoverySeconds(double startSeconds, double endSeconds) {
        RequestLog firstAttempts = filter(result -> result.retryCount() == 0);
        int secondCount = (int) Math.ceil(endSeconds - startSeconds - 1e-9);
        for (int second = secondCount; second > 0; second--) {
            double end = startSeconds + second;
            if (firstAttempts.filterByArrival(end - 1, end).computeServedPercent() < 90) {
                return second == secondCount ? Double.POSITIVE_INFINITY : second;
            }
        }
        return 0;
    }

    public double computeSendLagMillis(double quantile) {
        return TrialResults.computePercentile(results.stream().mapToDouble(RequestResult::sendLagMillis), quantile);
    }
}
