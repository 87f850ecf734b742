package io.surgepool.internal.admission;

import io.surgepool.internal.admission.RouteQueue.QueueEntry;
import io.surgepool.internal.limit.QueueOrderPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All waiting requests of one controller, and the order in which they are admitted, probed and rejected. Only {@link
 * #getSize} and {@link #getActiveQueues} may be called without the controller's lock.
 *
 * <p>Invariant: a request's {@code queueEntry} is set exactly while it is in one {@link RouteQueue}, and that queue is
 * then among the active queues.
 */
final class RequestQueue {
    private static final long PROBE_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MAX_PROBES_PER_TICK = 16;

    private final SequencedSet<QueueEntry> probeOrder = new LinkedHashSet<>();
    private final QueueOrderPolicy poolOrder = new QueueOrderPolicy();
    private long nextSequenceNumber;
    private int exemptCount;
    private final AtomicInteger size = new AtomicInteger();

    @SuppressWarnings("VolatileArrayField") // Copy-on-write: the elements of a published array never change.
    private volatile RouteQueue[] activeQueues = {};

    int getSize() {
        return size.get();
    }

    int getNonExemptSize() {
        return size.get() - exemptCount;
    }

    /** Returns the queues that are not empty. The caller must not modify the array. */
    RouteQueue[] getActiveQueues() {
        return activeQueues;
    }

    void add(WaitingRequest request, String path, RouteQueue queue, long nowNanos) {
        QueueEntry entry = new QueueEntry(request, path, queue, nextSequenceNumber++, nowNanos);
        request.queueEntry = entry;
        probeOrder.add(entry);
        link(entry);
        size.incrementAndGet();
    }

    void remove(QueueEntry entry) {
        entry.request.queueEntry = null;
        probeOrder.remove(entry);
        unlink(entry);
        size.decrementAndGet();
    }

    /** Tells the order policies whether a request's client was still connected. An abandoned one is already counted. */
    void recordClientState(QueueEntry entry, boolean connected, long nowNanos) {
        if (!entry.abandoned) {
            entry.queue.order.record(connected, entry.getWaitNanos(nowNanos), nowNanos);
            poolOrder.record(connected, entry.getWaitNanos(nowNanos), nowNanos);
        }
    }

    /** Returns the wait at which the route's clients disconnect while its order is LIFO, or else infinity. */
    double findClientTimeoutNanos(Route route, long nowNanos) {
        for (RouteQueue queue : route.queues.values()) {
            QueueOrderPolicy order = queue.selectOrder(poolOrder, nowNanos);
            if (queue.size > 0 && order.isLifo(queue.size, nowNanos)) {
                return order.getClientTimeoutNanos();
            }
        }
        return Double.POSITIVE_INFINITY;
    }

    void markAbandoned(QueueEntry entry) {
        probeOrder.remove(entry);
        entry.queue.markAbandoned(entry);
    }

    /** Moves each request to the queue for the rules that now match its path. */
    void reclassify(PathRules rules) {
        for (QueueEntry entry : listEntries()) {
            RouteQueue target = entry.queue.route.getQueue(rules.match(entry.path));
            if (target != entry.queue) {
                unlink(entry);
                entry.queue = target;
                link(entry);
            }
        }
    }

    List<QueueEntry> listEntries() {
        List<QueueEntry> entries = new ArrayList<>();
        for (RouteQueue queue : activeQueues) {
            entries.addAll(queue.connected);
            entries.addAll(queue.abandoned);
        }
        return entries;
    }

    /** Returns the requests whose disconnect probe is due, and schedules their next probe. */
    List<QueueEntry> takeDueProbes(long nowNanos) {
        List<QueueEntry> due = new ArrayList<>();
        while (due.size() < MAX_PROBES_PER_TICK
                && !probeOrder.isEmpty()
                && nowNanos - probeOrder.getFirst().lastProbeNanos >= PROBE_PERIOD_NANOS) {
            QueueEntry entry = probeOrder.getFirst();
            entry.lastProbeNanos = nowNanos;
            probeOrder.addLast(entry);
            due.add(entry);
        }
        return due;
    }

    /** Returns the request to admit next from the queues that {@code admissible} accepts. */
    @Nullable
    QueueEntry selectNext(Predicate<RouteQueue> admissible, long nowNanos) {
        RouteQueue best = null;
        for (RouteQueue queue : activeQueues) {
            if (admissible.test(queue) && (best == null || precedes(queue, best, nowNanos))) {
                best = queue;
            }
        }
        return best == null ? null : best.selectNext(poolOrder, nowNanos);
    }

    /** Returns the rank for admission, lowest first: {@code neverShed}, each priority, then abandoned requests. */
    private static int computeRank(RouteQueue queue, long nowNanos) {
        if (queue.connected.isEmpty()) {
            return Integer.MAX_VALUE;
        }
        return queue.isExempt() && !queue.isHungExemption(nowNanos)
                ? -1
                : switch (queue.rules.priority()) {
                    case HIGH -> 0;
                    case NORMAL -> 1;
                    case LOW -> 2;
                };
    }

    private boolean precedes(RouteQueue first, RouteQueue second, long nowNanos) {
        int order = Integer.compare(computeRank(first, nowNanos), computeRank(second, nowNanos));
        if (order == 0) {
            order = Integer.compare(first.route.running.get(), second.route.running.get());
        }
        if (order != 0) {
            return order < 0;
        }
        long oldestWaitNanos = Math.max(nowNanos - first.oldestArrivalNanos, nowNanos - second.oldestArrivalNanos);
        return poolOrder.shouldAdmitNewest(size.get(), oldestWaitNanos, nowNanos)
                ? first.getNewest().compareTo(second.getNewest()) > 0
                : first.getOldest().compareTo(second.getOldest()) < 0;
    }

    /**
     * Returns the candidate to reject first: one for a hung {@code neverShed} pattern, then an abandoned one, then one
     * from the longest queue of the lowest priority. Within a queue it is the one that would be admitted last.
     */
    @Nullable
    QueueEntry selectLeastUseful(Predicate<WaitingRequest> candidates, long nowNanos) {
        List<RouteQueue> queues = Arrays.stream(activeQueues)
                .filter(queue -> !queue.isExempt() || queue.isHungExemption(nowNanos))
                .sorted(Comparator.comparing((RouteQueue queue) -> queue.rules.priority())
                        .thenComparingInt(queue -> queue.size)
                        .reversed())
                .toList();
        List<SequencedSet<QueueEntry>> groups = new ArrayList<>();
        queues.stream().filter(RouteQueue::isExempt).forEach(queue -> groups.add(queue.connected.reversed()));
        queues.forEach(queue -> groups.add(queue.abandoned));
        queues.forEach(queue -> groups.add(
                queue.order.isLifo(queue.connected.size(), nowNanos) ? queue.connected : queue.connected.reversed()));
        for (SequencedSet<QueueEntry> group : groups) {
            for (QueueEntry entry : group) {
                if (candidates.test(entry.request)) {
                    return entry;
                }
            }
        }
        return null;
    }

    private void link(QueueEntry entry) {
        RouteQueue queue = entry.queue;
        queue.add(entry);
        exemptCount += queue.isExempt() ? 1 : 0;
        if (queue.size == 1) {
            RouteQueue[] extended = Arrays.copyOf(activeQueues, activeQueues.length + 1);
            extended[extended.length - 1] = queue;
            activeQueues = extended;
        }
    }

    private void unlink(QueueEntry entry) {
        RouteQueue queue = entry.queue;
        queue.remove(entry);
        exemptCount -= queue.isExempt() ? 1 : 0;
        if (queue.size == 0) {
            queue.timeout.recordEmptyQueue();
            RouteQueue[] current = activeQueues;
            RouteQueue[] reduced = Arrays.copyOf(current, current.length - 1);
            int index = Arrays.asList(current).indexOf(queue);
            if (index < reduced.length) {
                reduced[index] = current[current.length - 1];
            }
            activeQueues = reduced;
        }
    }
}
