package io.surgepool.internal.limit;

import io.surgepool.internal.limit.CongestionDetector.Congestion;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The adaptive limit of one pool. The congested routes share one limit, because they usually share the bottleneck: with a
 * limit each, every route would gain throughput by raising its own at the cost of the others.
 *
 * <p>States: inactive, while {@link CongestionDetector} watches the routes; active, while {@link LimitSearch} sets the
 * limit. It becomes inactive when the backlog ends, or when the limit has proved useless, which also delays the next
 * activation. Not thread-safe.
 */
public final class AdaptiveLimit {
    private static final double BACKLOG_WINDOW_SECONDS = 1;
    private static final double MIN_BACKLOG_SHARE = 0.25;
    private static final double MIN_STALL_SECONDS = 1;

    /** Requests that share a saturated CPU progress, although none may complete for seconds. */
    private static final int SATURATED_CPU_STALL_DIVISOR = 4;

    private static final double MIN_OVERDUE_SECONDS = 10;
    private static final double MIN_BACKOFF_SECONDS = 1;
    private static final double MAX_BACKOFF_SECONDS = 16;

    private final CongestionDetector detector = new CongestionDetector();
    private final Set<RouteLoad> members = new HashSet<>();
    private @Nullable LimitSearch search;
    private int initialRunning;
    private int overdueCount;
    private double backlogShare;
    private double secondsSinceCompletion;
    private double backoffSeconds = MIN_BACKOFF_SECONDS;
    private double remainingBackoffSeconds;

    public boolean appliesTo(RouteLoad load) {
        return members.contains(load);
    }

    /** Returns the most requests that the limited routes may run together. Overdue requests are not counted. */
    public int getLimit() {
        return search == null ? Integer.MAX_VALUE : search.getLimit() + overdueCount;
    }

    /** Returns the age from which a running request is taken to be hung, and not at the bottleneck. */
    public double getOverdueSeconds() {
        return Math.max(MIN_OVERDUE_SECONDS, search == null ? 0 : 4 * search.getRunSeconds());
    }

    /** Returns the figures behind the limit, for the log. */
    public String describe() {
        return search == null
                ? "inactive"
                : String.format(
                        Locale.ROOT,
                        "%d congested route(s) complete %.0f requests/s in %.0f ms each, against %s unloaded",
                        members.size(),
                        search.getThroughput(),
                        search.getRunSeconds() * 1000,
                        Double.isInfinite(search.getBaselineSeconds())
                                ? "an unknown time"
                                : Math.round(search.getBaselineSeconds() * 1000) + " ms");
    }

    /** Call after each load has been updated. */
    public void update(Collection<RouteLoad> loads, int permitCount, boolean cpuSaturated, double elapsedSeconds) {
        if (search != null) {
            updateSearch(search, loads, permitCount, cpuSaturated, elapsedSeconds);
        } else if (remainingBackoffSeconds > 0) {
            remainingBackoffSeconds -= elapsedSeconds;
        } else {
            activateIfCongested(loads, permitCount, cpuSaturated, elapsedSeconds);
        }
    }

    private void activateIfCongested(
            Collection<RouteLoad> loads, int permitCount, boolean cpuSaturated, double elapsedSeconds) {
        Congestion congestion = detector.update(loads, permitCount, cpuSaturated, elapsedSeconds);
        if (congestion != null) {
            members.addAll(congestion.routes());
            search = new LimitSearch(congestion);
            initialRunning = congestion.running();
            detector.reset();
            backlogShare = 1;
            secondsSinceCompletion = 0;
        }
    }

    public void deactivate() {
        search = null;
        overdueCount = 0;
        members.clear();
        detector.reset();
    }

    private void updateSearch(
            LimitSearch active,
            Collection<RouteLoad> loads,
            int permitCount,
            boolean cpuSaturated,
            double elapsedSeconds) {
        RouteLoad.Sample sample = RouteLoad.combineSamples(
                loads.stream().filter(members::contains).toList());
        overdueCount = sample.overdueCount();
        double stallSeconds = cpuSaturated ? elapsedSeconds / SATURATED_CPU_STALL_DIVISOR : elapsedSeconds;
        secondsSinceCompletion = sample.completionCount() > 0 ? 0 : secondsSinceCompletion + stallSeconds;
        backlogShare += ((sample.waiting() > 0 ? 1 : 0) - backlogShare)
                * elapsedSeconds
                / (BACKLOG_WINDOW_SECONDS + elapsedSeconds);
        active.update(sample, elapsedSeconds);
        addCongestedRoutes(loads, permitCount, cpuSaturated, elapsedSeconds);

        if (active.isUseless() || active.getLimit() >= Math.min(permitCount, 2L * initialRunning)) {
            members.forEach(RouteLoad::resetBaseline);
            detector.recordFalsePositive();
            deactivateWithBackoff();
        } else if (secondsSinceCompletion > Math.max(MIN_STALL_SECONDS, 2 * active.getRunSeconds())) {
            // The running requests may be waiting for those that the limit holds back.
            deactivateWithBackoff();
        } else if (backlogShare < MIN_BACKLOG_SHARE) {
            backoffSeconds = MIN_BACKOFF_SECONDS;
            deactivate();
        }
    }

    private void addCongestedRoutes(
            Collection<RouteLoad> loads, int permitCount, boolean cpuSaturated, double elapsedSeconds) {
        members.retainAll(new HashSet<>(loads));
        List<RouteLoad> others =
                loads.stream().filter(load -> !members.contains(load)).toList();
        others.stream().filter(CongestionDetector::sharesCongestion).forEach(members::add);
        Congestion congestion = detector.update(others, permitCount, cpuSaturated, elapsedSeconds);
        if (congestion != null) {
            members.addAll(congestion.routes());
        }
    }

    private void deactivateWithBackoff() {
        remainingBackoffSeconds = backoffSeconds;
        backoffSeconds = Math.min(MAX_BACKOFF_SECONDS, 4 * backoffSeconds);
        deactivate();
    }
}
