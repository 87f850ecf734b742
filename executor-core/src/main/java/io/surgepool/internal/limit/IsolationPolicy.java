package io.surgepool.internal.limit;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Divides the permits among routes, from one sample of their loads. A permit cannot be taken back from a hung request, so
 * permits are kept free beforehand: a margin for the routes with steady traffic, and a reserve for all others. A route
 * that is shown to return its permits may borrow both.
 */
public final class IsolationPolicy {
    private static final int RESERVE_DIVISOR = 16;
    private static final int MAX_MARGIN_DIVISOR = 4;
    private static final double RECENTLY_USED_SECONDS = 600;
    private static final double BURST_END_SECONDS = 1;
    private static final double MAX_BURST_AGE_SECONDS = 10;

    /** Leaves waiting requests enough connections that rejecting them makes room for other routes. */
    private static final double CONNECTION_SHARE = 0.8;

    private static final class ApplicationLoad {
        int running;
        int normalRunning;
        double normalDemand;
        double protectedDemand;
    }

    private final int capacity;
    private final int reserve;
    private final Set<RouteLoad> protectedRoutes = new HashSet<>();
    private final Map<String, ApplicationLoad> applications = new HashMap<>();
    private double protectedDemand;
    private double currentDemand;
    private int totalRunning;
    private int recentlyUsedCount;
    private int returningSoonCount;
    private int normalRunningCount;

    public IsolationPolicy(Collection<RouteLoad> loads, int permitCount, int connectionCount) {
        capacity = (int) Math.min(permitCount, Math.max(RESERVE_DIVISOR, CONNECTION_SHARE * connectionCount));
        reserve = capacity / RESERVE_DIVISOR;
        for (RouteLoad load : loads) {
            ApplicationLoad application = getApplication(load);
            application.running += load.sample.running();
            application.normalDemand += load.getNormalDemand();
            totalRunning += load.sample.running();
            currentDemand += Math.max(load.getCurrentDemand(), load.isStalled() ? load.sample.running() : 0);
            recentlyUsedCount += isRecentlyUsed(load) ? 1 : 0;
        }
        // Smallest demand first, so that an overloaded route cannot claim the permits of the others.
        loads.stream()
                .filter(load -> load.hasSteadyTraffic() && load.getNormalDemand() > 0 && !load.isStalled())
                .sorted(Comparator.comparingDouble(RouteLoad::getNormalDemand))
                .forEachOrdered(this::protectIfDemandFits);
        for (RouteLoad load : loads) {
            returningSoonCount += returnsPermits(load) ? load.sample.running() : 0;
            normalRunningCount += countNormalRunning(load);
            getApplication(load).normalRunning += countNormalRunning(load);
        }
    }

    /** Returns the number of permits that covers the random variation of a mean {@code demand}. */
    static int addMargin(double demand) {
        return (int) (demand + 4 * Math.sqrt(demand) + 1);
    }

    /** {@code load} may be that of a route that was created after the sample. */
    public IsolationLimit computeLimit(RouteLoad load) {
        double ownDemand = protectedRoutes.contains(load) ? load.getNormalDemand() : 0;
        double otherDemand = protectedRoutes.size() > (ownDemand > 0 ? 1 : 0) ? protectedDemand - ownDemand : 0;
        int margin = computeMargin(otherDemand);
        int ownReserve = needsReserve(load) ? reserve : 0;
        // Otherwise a route that may borrow everything would keep the total above the ceilings of the others.
        int discount = load.isStalled() ? 0 : returningSoonCount;

        ApplicationLoad application = getApplication(load);
        boolean applicationBorrows =
                application.running > addMargin(Math.min(application.normalDemand, capacity / 2.0));
        int guaranteeHeadroom = load.isResponsive()
                ? (applicationBorrows
                        ? computeMargin(protectedDemand - application.protectedDemand) + ownReserve / 2
                        : 0)
                : margin + (applicationBorrows ? ownReserve / 2 : 0);
        // The margin guards against hung requests, so the normal requests of other routes do not use it up.
        boolean looksHealthy =
                load.hasNormalAge() && !(applicationBorrows && application.normalRunning < application.running / 2);
        int guaranteeDiscount =
                looksHealthy ? Math.max(discount, normalRunningCount - countNormalRunning(load)) : discount;
        int headroom = returnsPermits(load) ? 0 : margin + ownReserve;
        return new IsolationLimit(
                addMargin(ownDemand),
                subtractFromCapacity(guaranteeHeadroom - guaranteeDiscount),
                subtractFromCapacity(headroom + (int) Math.round(otherDemand)),
                subtractFromCapacity(headroom - discount));
    }

    private ApplicationLoad getApplication(RouteLoad load) {
        return applications.computeIfAbsent(load.application, _ -> new ApplicationLoad());
    }

    private void protectIfDemandFits(RouteLoad load) {
        double demand = load.getNormalDemand();
        if (protectedDemand + demand <= capacity) {
            protectedRoutes.add(load);
            protectedDemand += demand;
            getApplication(load).protectedDemand += demand;
        }
    }

    /** Returns whether the route has a backlog and is shown to be busy, not hung. */
    private boolean returnsPermits(RouteLoad load) {
        if (!load.hasProgressedWithBacklog()) {
            return false;
        }
        boolean completionsExplainRunning = load.sample.running() <= addMargin(load.getCurrentDemand());
        return load.getCurrentRunSeconds() < RouteLoad.SHORT_RUN_SECONDS
                || (completionsExplainRunning && canServeDemand())
                || (isOnlyRoute(load) && !load.isStalled());
    }

    private int countNormalRunning(RouteLoad load) {
        boolean normal = load.hasNormalAge()
                && load.sample.running() <= addMargin(load.getNormalDemand())
                && (load.isResponsive() || canServeDemand());
        return normal ? load.sample.running() : 0;
    }

    /** Returns whether a plain pool would keep up, within the error of the estimate. */
    private boolean canServeDemand() {
        return currentDemand <= capacity + 2 * Math.sqrt(capacity);
    }

    private boolean needsReserve(RouteLoad load) {
        RouteLoad.Sample sample = load.sample;
        // The requests of a burst may be waiting for each other, and a plain pool would run them all.
        boolean burstHasEnded = load.secondsSinceArrival >= BURST_END_SECONDS
                && sample.oldestAgeSeconds() < MAX_BURST_AGE_SECONDS
                && sample.running() > totalRunning / 4;
        return isOnlyRoute(load)
                ? !burstHasEnded && sample.oldestAgeSeconds() >= RouteLoad.SHORT_RUN_SECONDS
                : !(burstHasEnded && sample.waiting() > 0 && sample.waiting() <= capacity - totalRunning);
    }

    private boolean isOnlyRoute(RouteLoad load) {
        return recentlyUsedCount <= (isRecentlyUsed(load) ? 1 : 0);
    }

    private static boolean isRecentlyUsed(RouteLoad load) {
        return load.secondsSinceArrival < RECENTLY_USED_SECONDS;
    }

    /** The threshold absorbs the rounding error of a difference of sums. */
    private int computeMargin(double demand) {
        return demand > 1e-9 ? Math.min(addMargin(demand) - (int) demand, (capacity + 2) / MAX_MARGIN_DIVISOR) : 0;
    }

    private int subtractFromCapacity(int count) {
        return count <= 0 ? Integer.MAX_VALUE : capacity - count;
    }
}
