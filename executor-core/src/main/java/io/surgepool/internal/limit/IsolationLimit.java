package io.surgepool.internal.limit;

/**
 * What {@code routeIsolation} allows one route. A ceiling is compared with the number of requests that run on all routes.
 *
 * @param guarantee how many requests may run while the total is below {@code guaranteeCeiling}
 * @param borrowLimit how many requests may run while the total is below {@code borrowCeiling}
 */
public record IsolationLimit(int guarantee, int guaranteeCeiling, int borrowLimit, int borrowCeiling) {
    public static final IsolationLimit NONE = new IsolationLimit(0, 0, Integer.MAX_VALUE, Integer.MAX_VALUE);

    /** Returns how many more requests the route may start. The result can be negative. */
    public int getAvailableCount(int routeRunning, int totalRunning) {
        return Math.max(
                Math.min(guarantee - routeRunning, guaranteeCeiling - totalRunning),
                Math.min(borrowLimit - routeRunning, borrowCeiling - totalRunning));
    }
}
