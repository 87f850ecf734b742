package io.surgepool.internal.limit;

import java.util.Collection;
import java.util.Locale;

/**
 * Estimates the load of one route from periodic samples. Times are in seconds on a clock that stops while the process is
 * paused, and rates are per second. Not thread-safe.
 */
public final class RouteLoad {
    /** A permit that is held for less than this comes back soon enough for other routes to wait for it. */
    static final double SHORT_RUN_SECONDS = 0.25;

    private static final double MAX_EXPECTED_ARRIVALS_IN_GAP = 5;
    private static final double MIN_STEADY_ARRIVAL_COUNT = 3;
    private static final double RESPONSIVE_SECONDS = 2;
    private static final int MIN_BASELINE_COMPLETIONS = 5;

    /**
     * One sampling period. Counts and sums cover the period; the other values hold at its end.
     *
     * @param overdueCount running requests that are older than {@link AdaptiveLimit#getOverdueSeconds}
     * @param contendingCount requests that wait for one pool or lock, by {@link BlockerCounter}; none is overdue
     * @param clientTimeoutSeconds the wait at which clients disconnect while the queue is LIFO, or else infinity
     */
    public record Sample(
            long arrivalCount,
            long completionCount,
            double runSecondsSum,
            double runSecondsSquareSum,
            int running,
            int waiting,
            int overdueCount,
            int contendingCount,
            double meanAgeSeconds,
            double oldestAgeSeconds,
            double clientTimeoutSeconds) {
        public static final Sample IDLE = new Sample(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, Double.POSITIVE_INFINITY);

        /** Returns the sample of two routes taken together. */
        Sample combine(Sample other) {
            return new Sample(
                    arrivalCount + other.arrivalCount,
                    completionCount + other.completionCount,
                    runSecondsSum + other.runSecondsSum,
                    runSecondsSquareSum + other.runSecondsSquareSum,
                    running + other.running,
                    waiting + other.waiting,
                    overdueCount + other.overdueCount,
                    contendingCount + other.contendingCount,
                    (meanAgeSeconds * running + other.meanAgeSeconds * other.running)
                            / Math.max(1, running + other.running),
                    Math.max(oldestAgeSeconds, other.oldestAgeSeconds),
                    Math.min(clientTimeoutSeconds, other.clientTimeoutSeconds));
        }
    }

    /** Exponentially decayed sums. */
    private static final class Window {
        private final double lengthSeconds;
        private double seconds;
        private double arrivalCount;
        private double completionCount;
        private double runSecondsSum;

        Window(double lengthSeconds) {
            this.lengthSeconds = lengthSeconds;
        }

        void add(Sample sample, double elapsedSeconds) {
            double decay = lengthSeconds / (lengthSeconds + elapsedSeconds);
            seconds = seconds * decay + elapsedSeconds;
            arrivalCount = arrivalCount * decay + sample.arrivalCount();
            completionCount = completionCount * decay + sample.completionCount();
            runSecondsSum = runSecondsSum * decay + sample.runSecondsSum();
        }

        double computeRate(double count) {
            return count / Math.max(seconds, SHORT_RUN_SECONDS);
        }

        double getMeanRunSeconds() {
            return runSecondsSum / Math.max(completionCount, Double.MIN_NORMAL);
        }
    }

    final String application;
    Sample sample = Sample.IDLE;
    double secondsSinceArrival = Double.POSITIVE_INFINITY;
    double secondsSinceCompletion = Double.POSITIVE_INFINITY;

    /** How many requests ran while the baseline was measured. */
    double baselineConcurrency;

    private final Window baseline = new Window(30);
    private final Window current = new Window(0.5);
    private final Window recent = new Window(3);
    private final Window history = new Window(60);
    private long completionsDuringBacklog;

    public RouteLoad(String application) {
        this.application = application;
    }

    public void update(Sample next, double elapsedSeconds) {
        completionsDuringBacklog =
                next.waiting() > 0 && sample.waiting() > 0 ? completionsDuringBacklog + next.completionCount() : 0;
        sample = next;
        secondsSinceArrival = next.arrivalCount() > 0 ? 0 : secondsSinceArrival + elapsedSeconds;
        secondsSinceCompletion = next.completionCount() > 0 ? 0 : secondsSinceCompletion + elapsedSeconds;
        current.add(next, elapsedSeconds);
        recent.add(next, elapsedSeconds);
        history.add(next, elapsedSeconds);
        updateBaseline(elapsedSeconds);
    }

    static Sample combineSamples(Collection<RouteLoad> loads) {
        return loads.stream().map(load -> load.sample).reduce(Sample.IDLE, Sample::combine);
    }

    /** Returns about how many requests completed in the last minute. */
    public double getRecentCompletionCount() {
        return history.completionCount;
    }

    /** Returns the figures behind an isolation limit, for the log. */
    public String describe() {
        return String.format(
                Locale.ROOT,
                "%.0f requests/s arrive, and the running ones are %.0f ms old on average, against %s",
                getArrivalRate(),
                sample.meanAgeSeconds() * 1000,
                Double.isInfinite(secondsSinceCompletion)
                        ? "no completion so far"
                        : "a normal run time of " + Math.round(getNormalRunSeconds() * 1000) + " ms");
    }

    /** Returns the arrival rate. It falls quickly once arrivals stop, so a past burst reserves nothing. */
    double getArrivalRate() {
        return Math.min(recent.computeRate(recent.arrivalCount), MAX_EXPECTED_ARRIVALS_IN_GAP / secondsSinceArrival);
    }

    /** Returns the mean run time, without the effect of a recent slowdown. It is 0 before the first completion. */
    double getNormalRunSeconds() {
        return Math.min(recent.getMeanRunSeconds(), history.getMeanRunSeconds());
    }

    /** Returns the mean number of permits that the route uses at its normal run time, by Little's law. */
    double getNormalDemand() {
        return getArrivalRate() * getNormalRunSeconds();
    }

    /** Returns the mean number of permits that the route would use at its current arrival rate and run time. */
    double getCurrentDemand() {
        return Math.max(getArrivalRate(), current.computeRate(current.arrivalCount)) * current.getMeanRunSeconds();
    }

    /** Includes the age of running requests, because a hang gives no completions. */
    double getCurrentRunSeconds() {
        return Math.max(current.getMeanRunSeconds(), sample.meanAgeSeconds());
    }

    double getCompletionRate() {
        return current.computeRate(current.completionCount);
    }

    /** Returns the mean run time of the latest completions. */
    double getCompletedRunSeconds() {
        return current.getMeanRunSeconds();
    }

    /** Returns whether requests wait, and half of the route's permits have come back since they began to. */
    boolean hasProgressedWithBacklog() {
        return completionsDuringBacklog > sample.running() / 2;
    }

    boolean hasSteadyTraffic() {
        return recent.arrivalCount >= MIN_STEADY_ARRIVAL_COUNT && getArrivalRate() >= 1;
    }

    boolean isFallingBehind() {
        return current.arrivalCount > 1.2 * current.completionCount + 2 * Math.sqrt(current.arrivalCount);
    }

    /** Returns whether a request completed lately, and requests are short. */
    boolean isResponsive() {
        return secondsSinceCompletion < RESPONSIVE_SECONDS && getCurrentRunSeconds() < SHORT_RUN_SECONDS;
    }

    boolean hasNormalAge() {
        return sample.meanAgeSeconds() <= 2 * getNormalRunSeconds();
    }

    /** Returns whether the route runs more requests than normal because they take longer than normal. */
    boolean isStalled() {
        return sample.running() > IsolationPolicy.addMargin(getNormalDemand())
                && sample.meanAgeSeconds() > Math.max(SHORT_RUN_SECONDS, 2 * getNormalRunSeconds());
    }

    /** Returns the mean run time while the route kept up with its arrivals, or infinity before the first completion. */
    double getBaselineSeconds() {
        return baseline.completionCount < 1 ? Double.POSITIVE_INFINITY : baseline.getMeanRunSeconds();
    }

    boolean hasFewBaselineSamples() {
        return baseline.completionCount < 4 * MIN_BASELINE_COMPLETIONS;
    }

    /** Accepts the current run time as that of an unloaded route. */
    void resetBaseline() {
        baseline.completionCount = current.completionCount;
        baseline.runSecondsSum = current.runSecondsSum;
        baselineConcurrency = sample.running();
    }

    private void updateBaseline(double elapsedSeconds) {
        boolean keepsUp = sample.waiting() == 0 && !isFallingBehind();
        if (sample.completionCount() > 0 && (keepsUp || baseline.completionCount < MIN_BASELINE_COMPLETIONS)) {
            baseline.add(sample, elapsedSeconds);
            baselineConcurrency += (sample.running() - baselineConcurrency)
                    * Math.min(1, sample.completionCount() / baseline.completionCount);
        }
    }
}
