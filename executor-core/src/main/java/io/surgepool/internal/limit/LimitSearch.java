package io.surgepool.internal.limit;

import io.surgepool.internal.limit.CongestionDetector.Congestion;

/**
 * Searches for a concurrency just above the one that saturates a bottleneck. Each round holds one limit and measures the
 * mean run time, which gives the throughput by Little's law. A change of the limit is an experiment: the lower of the two
 * limits is kept only if it has the throughput of the higher. Not thread-safe.
 */
final class LimitSearch {
    private static final int MIN_LIMIT = 2;
    private static final int LIMIT_WITHOUT_GOODPUT = 4;

    // Run times, as multiples of the baseline. The target keeps a short queue at the bottleneck, so that it never
    // idles.
    private static final double TARGET_INFLATION = 1.6;
    private static final double MIN_INFLATION = 1.2;
    private static final double MAX_INFLATION = 2.3;

    private static final double MIN_THROUGHPUT_RATIO = 0.86;
    private static final double PROBE_FACTOR = 1.4;
    private static final int FAST_DECREASE_DIVISOR = 3;
    private static final double SECONDS_BETWEEN_INCREASES = 2.5;

    // While requests are seen to wait at the bottleneck, a higher limit is very unlikely to help.
    private static final double MIN_CONTENDING_SHARE = 0.15;
    private static final double SECONDS_BETWEEN_CONTENDED_INCREASES = 15;

    private static final int MIN_ROUNDS_BETWEEN_DECREASES = 3;
    private static final int MAX_ROUNDS_BETWEEN_DECREASES = 256;
    private static final double MIN_ROUND_SECONDS = 0.15;
    private static final int MIN_ROUND_COMPLETIONS = 4;
    private static final int MAX_ROUND_COMPLETIONS = 250;
    private static final double MAX_RELATIVE_ERROR = 0.04;

    /** How many standard errors a difference must exceed to end a round early. */
    private static final double SIGNIFICANCE = 3;

    private static final double MAX_EARLY_ERROR = 0.2;

    private static final int VARIANCE_MEMORY_COUNT = 30;

    /** @param contendingShare the share of the run time that requests were seen to wait for a pool or lock */
    private record Measurement(
            int limit, double throughput, double runSeconds, double relativeError, double contendingShare) {
        boolean isContended() {
            return contendingShare > MIN_CONTENDING_SHARE;
        }

        double getUncontendedSeconds() {
            return runSeconds * (1 - contendingShare);
        }
    }

    /** The sums of one round. Requests that were admitted under the previous limit are not measured. */
    private static final class Round {
        boolean atLimit;
        boolean measuring;
        double secondsAtLimit;
        long completionsAtLimit;
        double seconds;
        double runningSeconds;
        double contendingSeconds;
        long count;
        double sum;
        double squareSum;

        /** Returns the variance of the run times over their squared mean. */
        double getRelativeVariance() {
            return Math.max(0, count * squareSum / (sum * sum) - 1);
        }
    }

    private int limit;
    private double baselineSeconds;
    private Round round = new Round();

    /** The latest measurement. During an experiment it is that of the other limit. */
    private Measurement reference;

    private boolean experimenting;
    private boolean useless;
    private double relativeVariance = 0.1;
    private long roundCount;
    private double secondsSinceIncrease;
    private int roundsBetweenDecreases = 2 * MIN_ROUNDS_BETWEEN_DECREASES;
    private int roundsUntilDecrease = roundsBetweenDecreases;

    LimitSearch(Congestion congestion) {
        limit = congestion.running();
        reference = new Measurement(limit, congestion.throughput(), congestion.runSeconds(), 0, 0);
        baselineSeconds = congestion.baselineSeconds();
        double target = TARGET_INFLATION * congestion.throughput() * baselineSeconds + 1;
        if (Double.isInfinite(baselineSeconds)) {
            target = congestion.clientsTimeOut() ? LIMIT_WITHOUT_GOODPUT : limit;
        }
        startRound(Math.min(target, limit / PROBE_FACTOR), true);
    }

    int getLimit() {
        return limit;
    }

    /** Returns whether the first decrease left the run time as it was, so that there is no bottleneck. */
    boolean isUseless() {
        return useless;
    }

    double getThroughput() {
        return reference.throughput();
    }

    double getRunSeconds() {
        return reference.runSeconds();
    }

    double getBaselineSeconds() {
        return baselineSeconds;
    }

    /** Adds one sampling period of the limited routes. */
    void update(RouteLoad.Sample sample, double elapsedSeconds) {
        int running = sample.running() - sample.overdueCount();
        long completionCount = sample.completionCount();
        if (!round.atLimit) {
            round.atLimit = running <= limit;
            return;
        }
        secondsSinceIncrease += elapsedSeconds;
        round.secondsAtLimit += elapsedSeconds;
        round.completionsAtLimit += completionCount;
        double maxThroughput = (round.completionsAtLimit + SIGNIFICANCE * Math.sqrt(round.completionsAtLimit + 1.0))
                / round.secondsAtLimit;
        if (running >= limit
                && sample.contendingCount() == 0
                && round.secondsAtLimit >= MIN_ROUND_SECONDS
                && isDecrease()
                && maxThroughput < reference.throughput() / 2) {
            // The loss is already certain, and a full round at this limit would be slow.
            double throughput = Math.max(1, round.completionsAtLimit) / round.secondsAtLimit;
            finishRound(new Measurement(limit, throughput, Math.min(limit / throughput, reference.runSeconds()), 0, 0));
        } else if (!round.measuring) {
            round.measuring =
                    sample.oldestAgeSeconds() <= round.secondsAtLimit || round.completionsAtLimit >= 3L * limit;
        } else {
            round.seconds += elapsedSeconds;
            round.runningSeconds += running * elapsedSeconds;
            round.contendingSeconds += sample.contendingCount() * elapsedSeconds;
            round.count += completionCount;
            round.sum += sample.runSecondsSum();
            round.squareSum += sample.runSecondsSquareSum();
            finishRoundIfComplete();
        }
    }

    private boolean isDecrease() {
        return experimenting && limit < reference.limit();
    }

    private void finishRoundIfComplete() {
        if (round.seconds < MIN_ROUND_SECONDS
                || round.count < Math.max(MIN_ROUND_COMPLETIONS, limit / 2)
                || round.sum <= 0) {
            return;
        }
        double runSeconds = round.sum / round.count;
        double throughput = round.runningSeconds / round.seconds / runSeconds;
        // A few samples can have little variance by chance, so earlier rounds give a lower bound.
        double error = Math.sqrt(Math.max(round.getRelativeVariance(), relativeVariance) / round.count);
        double thresholdRatio = !experimenting ? 1 : isDecrease() ? MIN_THROUGHPUT_RATIO : 1 / MIN_THROUGHPUT_RATIO;
        double logRatio = Math.log(throughput / (thresholdRatio * reference.throughput()));
        // Without a baseline nothing has shown a bottleneck yet, so less evidence of a loss ends the round.
        double significance = logRatio < 0 && Double.isInfinite(baselineSeconds) ? 1 : SIGNIFICANCE;
        boolean significant = error < MAX_EARLY_ERROR && Math.abs(logRatio) > significance * error;
        if (significant || error <= MAX_RELATIVE_ERROR || round.count >= MAX_ROUND_COMPLETIONS) {
            relativeVariance += (round.getRelativeVariance() - relativeVariance)
                    * round.count
                    / (round.count + VARIANCE_MEMORY_COUNT);
            finishRound(new Measurement(
                    limit,
                    throughput,
                    runSeconds,
                    error,
                    round.contendingSeconds / Math.max(round.runningSeconds, round.seconds)));
        }
    }

    private void finishRound(Measurement measured) {
        boolean decreased = isDecrease();
        Measurement low = decreased ? measured : reference;
        Measurement high = decreased ? reference : measured;
        double lossThreshold = Math.min(MIN_THROUGHPUT_RATIO, 1 - 2 * reference.relativeError());
        boolean isFirstRound = roundCount++ == 0;
        boolean baselineWasTooHigh = measured.runSeconds() < MIN_THROUGHPUT_RATIO * baselineSeconds;
        baselineSeconds = Math.min(baselineSeconds, measured.getUncontendedSeconds() * (1 + measured.relativeError()));
        reference = measured;
        if (!experimenting) {
            startNextRound(measured.runSeconds() / baselineSeconds);
        } else if (low.throughput() < lossThreshold * high.throughput()) {
            useless = isFirstRound && low.runSeconds() > MIN_THROUGHPUT_RATIO * high.runSeconds();
            if (low.runSeconds() > PROBE_FACTOR * baselineSeconds) {
                // Noise can look the same, so a higher baseline is soon tested again.
                roundsBetweenDecreases = MIN_ROUNDS_BETWEEN_DECREASES;
                roundsUntilDecrease = MIN_ROUNDS_BETWEEN_DECREASES;
            }
            // The lower limit left the bottleneck idle, so its run time is the unloaded one.
            baselineSeconds = low.getUncontendedSeconds();
            // If it was contended, high is the detector's estimate from before a fall, and low has the capacity.
            double capacity = (isFirstRound && low.isContended() ? low : high).throughput();
            startRound(Math.max(low.limit() + 1, TARGET_INFLATION * capacity * baselineSeconds), false);
        } else if (!decreased) {
            reference = low;
            startRound(low.limit(), false);
        } else if (baselineWasTooHigh) {
            startRound((double) limit / FAST_DECREASE_DIVISOR, true);
        } else if (!isFirstRound) {
            // Only a loss of throughput shows where the bottleneck saturates.
            startRound(limit / PROBE_FACTOR, true);
        } else {
            startRound(limit, false);
        }
    }

    /** The baseline may be out of date in either direction, so both directions are tried from time to time. */
    private void startNextRound(double inflation) {
        if (inflation > MAX_INFLATION && limit > MIN_LIMIT) {
            // Either the capacity has fallen or each request takes longer. Halving at most bounds the loss in the
            // latter case.
            startRound(limit * Math.max(0.5, TARGET_INFLATION / inflation), true);
        } else if (--roundsUntilDecrease <= 0 && limit > MIN_LIMIT) {
            roundsBetweenDecreases = Math.min(MAX_ROUNDS_BETWEEN_DECREASES, 2 * roundsBetweenDecreases);
            roundsUntilDecrease = roundsBetweenDecreases;
            startRound(limit / PROBE_FACTOR, true);
        } else if (inflation < MIN_INFLATION
                || secondsSinceIncrease
                        >= (reference.isContended()
                                ? SECONDS_BETWEEN_CONTENDED_INCREASES
                                : SECONDS_BETWEEN_INCREASES)) {
            secondsSinceIncrease = 0;
            startRound(limit * Math.max(PROBE_FACTOR, TARGET_INFLATION / inflation), true);
        } else {
            startRound(limit, false);
        }
    }

    private void startRound(double target, boolean experiment) {
        int next = (int) Math.max(MIN_LIMIT, Math.round(target));
        round = new Round();
        round.atLimit = next == limit;
        round.measuring = next == limit;
        experimenting = experiment && next != limit;
        limit = next;
    }
}
