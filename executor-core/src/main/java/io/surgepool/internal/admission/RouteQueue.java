package io.surgepool.internal.admission;

import io.surgepool.internal.admission.PathRules.PatternLimit;
import io.surgepool.internal.limit.AdaptiveQueueTimeout;
import io.surgepool.internal.limit.QueueOrderPolicy;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * The waiting requests that have the same route and rules, by arrival. Changes need the controller's lock; the volatile
 * fields can be read without it.
 */
final class RouteQueue {
    private static final long HUNG_PATTERN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final int MIN_SIZE_FOR_OWN_ORDER = 16;

    final Route route;
    final PathRules.Match rules;
    final AdaptiveQueueTimeout timeout = new AdaptiveQueueTimeout();
    final QueueOrderPolicy order = new QueueOrderPolicy();
    final NavigableSet<QueueEntry> connected = new TreeSet<>();
    final NavigableSet<QueueEntry> abandoned = new TreeSet<>();
    volatile int size;
    volatile long oldestArrivalNanos;

    RouteQueue(Route route, PathRules.Match rules) {
        this.route = route;
        this.rules = rules;
    }

    void add(QueueEntry entry) {
        (entry.abandoned ? abandoned : connected).add(entry);
        route.waitingCount++;
        publishState();
    }

    void remove(QueueEntry entry) {
        (entry.abandoned ? abandoned : connected).remove(entry);
        route.waitingCount--;
        publishState();
    }

    void markAbandoned(QueueEntry entry) {
        connected.remove(entry);
        entry.abandoned = true;
        abandoned.add(entry);
    }

    boolean isExempt() {
        return rules.exemption() != null;
    }

    /** Returns whether this is a {@code neverShed} pattern that has had no permit to give for half a second. */
    boolean isHungExemption(long nowNanos) {
        PatternLimit exemption = rules.exemption();
        return exemption != null
                && exemption.running.get() > 0
                && nowNanos - exemption.lastAcquireNanos >= HUNG_PATTERN_NANOS;
    }

    /** The queue must not be empty. */
    QueueEntry getOldest() {
        return abandoned.isEmpty() || (!connected.isEmpty() && connected.first().compareTo(abandoned.first()) < 0)
                ? connected.first()
                : abandoned.first();
    }

    /** Returns the request to admit next. The queue must not be empty. */
    QueueEntry selectNext(QueueOrderPolicy poolOrder, long nowNanos) {
        if (connected.isEmpty()) {
            return abandoned.first();
        }
        QueueEntry oldest = connected.first();
        return selectOrder(poolOrder, nowNanos)
                        .shouldAdmitNewest(connected.size(), oldest.getWaitNanos(nowNanos), nowNanos)
                ? connected.last()
                : oldest;
    }

    /** A short queue has too few disconnects to judge by, so it follows the pool. */
    QueueOrderPolicy selectOrder(QueueOrderPolicy poolOrder, long nowNanos) {
        return connected.size() >= MIN_SIZE_FOR_OWN_ORDER || order.isLifo(connected.size(), nowNanos)
                ? order
                : poolOrder;
    }

    QueueEntry getNewest() {
        return connected.isEmpty() ? abandoned.last() : connected.last();
    }

    private void publishState() {
        int count = connected.size() + abandoned.size();
        if (count > 0) {
            oldestArrivalNanos = getOldest().request.arrivalTimeNanos;
        }
        size = count;
    }

    /** The state of one waiting request. Guarded by the controller's lock. */
    static final class QueueEntry implements Comparable<QueueEntry> {
        final WaitingRequest request;
        final String path;
        final long enqueueNanos;
        private final long sequenceNumber;

        RouteQueue queue;
        long lastProbeNanos;

        /** Whether the client has disconnected, but {@code dropAbandonedRequests} requires the request to run. */
        boolean abandoned;

        QueueEntry(WaitingRequest request, String path, RouteQueue queue, long sequenceNumber, long nowNanos) {
            this.request = request;
            this.path = path;
            this.queue = queue;
            this.sequenceNumber = sequenceNumber;
            this.enqueueNanos = nowNanos;
            this.lastProbeNanos = nowNanos;
        }

        boolean isWaiting() {
            return request.queueEntry != null;
        }

        long getWaitNanos(long nowNanos) {
            return nowNanos - request.arrivalTimeNanos;
        }

        /** Orders by arrival, oldest first. */
        @Override
        public int compareTo(QueueEntry other) {
            int order = Long.signum(request.arrivalTimeNanos - other.request.arrivalTimeNanos);
            return order != 0 ? order : Long.compare(sequenceNumber, other.sequenceNumber);
        }
    }
}
