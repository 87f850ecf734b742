package io.surgepool.internal.admission;

import io.surgepool.internal.admission.Route.EffectiveLimit;
import io.surgepool.internal.limit.AdaptiveLimit;
import io.surgepool.internal.util.Strings;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Produces one line when a limit has held a route's requests back for half a second, and one when it has not for 5 s. At
 * most 20 routes a minute are reported; the others are reported later if they are still limited. Guarded by the
 * controller's lock.
 */
final class LimitLogger {
    private static final System.Logger LOG = System.getLogger("io.surgepool.SurgeExecutor");
    private static final long MIN_LIMITED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long RELEASE_DELAY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long BUDGET_PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_REPORTS_PER_PERIOD = 20;

    record Line(Level level, String message) {
        void log() {
            LOG.log(level, message);
        }
    }

    private static final class LimitedPeriod {
        final long startNanos;
        final long completedAtStart;
        long lastLimitedNanos;
        boolean reported;

        LimitedPeriod(long startNanos, long completedAtStart) {
            this.startNanos = startNanos;
            this.completedAtStart = completedAtStart;
        }
    }

    private final String executorName;
    private final Permits permits;
    private final AdaptiveLimit adaptiveLimit;
    private final Map<Route, LimitedPeriod> periods = new HashMap<>();
    private long budgetStartNanos;
    private int reportCount;

    LimitLogger(String executorName, Permits permits, AdaptiveLimit adaptiveLimit, long nowNanos) {
        this.executorName = executorName;
        this.permits = permits;
        this.adaptiveLimit = adaptiveLimit;
        this.budgetStartNanos = nowNanos;
    }

    List<Line> update(Collection<Route> routes, long nowNanos) {
        if (nowNanos - budgetStartNanos >= BUDGET_PERIOD_NANOS) {
            budgetStartNanos = nowNanos;
            reportCount = 0;
        }
        List<Line> lines = new ArrayList<>();
        for (Route route : routes) {
            if (route.waitingCount > 0 && permits.getFreeCount() > 0) {
                recordBacklog(route, lines, nowNanos);
            }
        }
        periods.entrySet().removeIf(entry -> {
            LimitedPeriod period = entry.getValue();
            boolean ended =
                    nowNanos - period.lastLimitedNanos >= (period.reported ? RELEASE_DELAY_NANOS : MIN_LIMITED_NANOS);
            if (ended && period.reported) {
                lines.add(new Line(Level.INFO, describeRelease(entry.getKey(), period)));
            }
            return ended;
        });
        return lines;
    }

    private void recordBacklog(Route route, List<Line> lines, long nowNanos) {
        EffectiveLimit limit = route.computeEffectiveLimit(permits);
        if (limit.source() == LimitSource.NONE || permits.getAvailableCount(route, route.latestRules) > 0) {
            return;
        }
        LimitedPeriod period = periods.computeIfAbsent(route, _ -> new LimitedPeriod(nowNanos, route.completed.get()));
        period.lastLimitedNanos = nowNanos;
        if (!period.reported
                && nowNanos - period.startNanos >= MIN_LIMITED_NANOS
                && reportCount < MAX_REPORTS_PER_PERIOD) {
            period.reported = true;
            reportCount++;
            lines.add(new Line(
                    limit.source() == LimitSource.CONFIGURED ? Level.INFO : Level.WARNING,
                    describeLimit(route, limit)));
        }
    }

    private String describeLimit(Route route, EffectiveLimit limit) {
        String cause = switch (limit.source()) {
            case ADAPTIVE -> "adaptiveLimit: " + adaptiveLimit.describe();
            case ISOLATION -> "routeIsolation: " + route.load.describe();
            case CONFIGURED, NONE -> "routeLimits";
        };
        return String.format(
                Locale.ROOT,
                "%s is limited to %d concurrent requests (%d running, %d waiting) by %s",
                describeRoute(route),
                limit.limit(),
                route.running.get(),
                route.waitingCount,
                cause);
    }

    private String describeRelease(Route route, LimitedPeriod period) {
        return String.format(
                Locale.ROOT,
                "%s is no longer limited: it was for %d s, and has completed %d requests since that began (%d running)",
                describeRoute(route),
                Math.ceilDiv(period.lastLimitedNanos - period.startNanos, TimeUnit.SECONDS.toNanos(1)),
                route.completed.get() - period.completedAtStart,
                route.running.get());
    }

    private String describeRoute(Route route) {
        return "Surgepool executor " + Strings.quote(executorName) + ": route " + Strings.quote(route.key.toString());
    }
}
