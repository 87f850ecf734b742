package io.surgepool.internal.bridge;

import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import java.util.Map;

/** A server's request layer, as the statistics, logs and thread reports of one pool or partition read it. */
public interface RequestSource {
    /**
     * Returns whether the task is the server's own. The pool records neither its queue wait nor its run time, because
     * the server records those of each request. Called for every task.
     */
    boolean isServerTask(Runnable task);

    /** Returns the waiting requests less the placeholder tasks that stand for them in the executor's queue. */
    int getQueueSizeAdjustment();

    /** Returns the number of requests rejected for this reason. */
    long getRejectedCount(RejectionReason reason);

    RequestStatistics getStatistics();

    /** Returns the route of the request that each thread is running. */
    Map<Thread, RouteKey> getRoutesByThread();
}
