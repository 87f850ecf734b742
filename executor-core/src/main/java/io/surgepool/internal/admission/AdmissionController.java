package io.surgepool.internal.admission;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.admission.PathRules.PatternLimit;
import io.surgepool.internal.admission.RouteQueue.QueueEntry;
import io.surgepool.internal.limit.AdaptiveQueueTimeout;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which requests of one pool or partition run, wait or are rejected. docs/admission-policy.md has the policy.
 *
 * <p>A request is waiting from {@link #enqueue} until exactly one of: a poll returns it, {@link #remove} returns true,
 * or its {@code onRejected} is called. Each of these removes it from the queue under {@code lock}, which is the
 * linearization point. No method of a request is called under {@code lock}.
 *
 * <p>The controller wakes no thread. The caller checks {@link #hasAdmissibleRequest} after each enqueue, release,
 * cancellation, configuration and tick. An enqueue publishes the request before that check reads the permit counts, and
 * a release publishes the counts before it reads the queue, so one of the two sees the other.
 */
public final class AdmissionController {
    private static final long MAX_OVERTAKE_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MIN_WAIT_FOR_PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A longer interval between two ticks means that the process was paused. */
    private static final long MAX_TICK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Object lock = new Object();
    private final Permits permits = new Permits();
    private final RouteTable routes = new RouteTable();
    private final RequestQueue waiting = new RequestQueue();
    private final Map<RejectionReason, Long> rejectedCounts = new EnumMap<>(RejectionReason.class);
    private final LimitUpdater limits;

    private volatile PathRules pathRules = PathRules.EMPTY;
    private volatile int maxQueueSize;
    private AdmissionConfig config;
    private long maxWaitNanos;
    private long lastTickNanos;
    private long lastPauseEndNanos;

    public AdmissionController(String executorName, AdmissionConfig config, long nowNanos) {
        this(executorName, config, permit -> LockSupport.getBlocker(permit.thread), nowNanos);
    }

    /** {@code blockerLookup} gives the object on which a permit's thread is parked. */
    AdmissionController(
            String executorName,
            AdmissionConfig config,
            Function<Permit, @Nullable Object> blockerLookup,
            long nowNanos) {
        this.limits = new LimitUpdater(executorName, permits, waiting, blockerLookup, nowNanos);
        this.config = config;
        this.lastTickNanos = nowNanos;
        this.lastPauseEndNanos = nowNanos;
        configure(config);
    }

    /** Applies a configuration to new, waiting and running requests. Lowering a limit rejects nothing. */
    public void configure(AdmissionConfig newConfig) {
        synchronized (lock) {
            Settings settings = newConfig.settings();
            Duration maxQueueWait = settings.get(Setting.MAX_QUEUE_WAIT);
            config = newConfig;
            maxWaitNanos = maxQueueWait.isNegative() ? AdaptiveQueueTimeout.OFF : maxQueueWait.toNanos();
            maxQueueSize = settings.get(Setting.MAX_QUEUE_SIZE);
            PathRules rules = pathRules.update(settings);
            permits.reclassify(rules);
            pathRules = rules;
            waiting.reclassify(rules);
            routes.getRoutes().forEach(route -> route.queues.values().removeIf(queue -> queue.size == 0));
            permits.setPermitCount(newConfig.permitCount());
            limits.publishLimits(routes.getRoutes(), newConfig);
        }
    }

    /** Takes no lock for a known route. {@code decodedPath} includes the context path. */
    public Flow classify(RouteKey key, String decodedPath, long nowNanos) {
        Route route = routes.find(key);
        if (route == null) {
            synchronized (lock) {
                route = routes.getOrCreate(key);
                limits.applyIsolation(route);
            }
        }
        return new Flow(route, decodedPath, pathRules);
    }

    /** Returns a permit, or null if the request has to wait. Takes no lock. */
    public @Nullable Permit tryAcquire(Flow flow, long nowNanos) {
        Flow current = refresh(flow, nowNanos);
        return waiting.getSize() > 0 && !mayOvertake(current, nowNanos)
                ? null
                : permits.tryAcquire(current.route, current.path, current.rules, nowNanos);
    }

    /** Returns a permit beside {@code permitCount}, or null unless the path is in {@code neverShed} and within bounds. */
    public @Nullable Permit tryAcquireExempt(Flow flow, long nowNanos) {
        Flow current = refresh(flow, nowNanos);
        return permits.tryAcquireExempt(current.route, current.path, current.rules, nowNanos);
    }

    /** Returns a permit for an async dispatch of an admitted request, whatever the limits. */
    public Permit acquireForContinuation(Flow flow, long nowNanos) {
        Flow current = refresh(flow, nowNanos);
        return permits.acquireForContinuation(current.route, current.path, current.rules, nowNanos);
    }

    /** Returns a permit whose request has left the application. Takes no lock. */
    public void release(Permit permit, long nowNanos) {
        permits.release(permit, true, nowNanos);
    }

    /** Returns a permit that was never used. */
    public void cancel(Permit permit) {
        permits.release(permit, false, permit.startNanos);
    }

    /** Returns null if the request now waits. A returned reason is counted, and {@code onRejected} is not called. */
    public @Nullable RejectionReason enqueue(Flow flow, WaitingRequest request, long nowNanos) {
        synchronized (lock) {
            Flow current = refresh(flow, nowNanos);
            RouteQueue queue = current.route.getQueue(current.rules);
            if (!queue.isExempt() && isQueueFull(queue)) {
                countRejection(current.route, RejectionReason.QUEUE_FULL);
                return RejectionReason.QUEUE_FULL;
            }
            waiting.add(request, current.path, queue, nowNanos);
            return null;
        }
    }

    /** Returns whether {@link #poll} would admit or drop a request. Takes no lock. */
    public boolean hasAdmissibleRequest() {
        if (permits.getFreeCount() > 0) {
            for (RouteQueue queue : waiting.getActiveQueues()) {
                if (isAdmissible(queue)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns whether {@link #pollExempt} would admit or drop a request. Takes no lock. */
    public boolean hasAdmissibleExemptRequest() {
        for (RouteQueue queue : waiting.getActiveQueues()) {
            if (permits.isExemptPermitAvailable(queue.rules)) {
                return true;
            }
        }
        return false;
    }

    /** Removes the next request that may run, with a permit for the calling thread. */
    public @Nullable Admission poll(long nowNanos) {
        return pollNext(false, nowNanos);
    }

    /** Removes the next {@code neverShed} request that may run beside {@code permitCount}. */
    public @Nullable Admission pollExempt(long nowNanos) {
        return pollNext(true, nowNanos);
    }

    /** Removes a request whose connection has closed, with no callback. Returns whether it was still waiting. */
    public boolean remove(WaitingRequest request, long nowNanos) {
        synchronized (lock) {
            QueueEntry entry = request.queueEntry;
            if (entry == null) {
                return false;
            }
            waiting.recordClientState(entry, false, nowNanos);
            removeRejected(entry, RejectionReason.CLIENT_DISCONNECTED);
            return true;
        }
    }

    /** Rejects one of {@code candidates}, which is called under the lock. Returns whether there was one. */
    public boolean rejectLeastUseful(RejectionReason reason, Predicate<WaitingRequest> candidates, long nowNanos) {
        QueueEntry entry;
        synchronized (lock) {
            entry = waiting.selectLeastUseful(candidates, nowNanos);
            if (entry == null) {
                return false;
            }
            removeRejected(entry, reason);
        }
        entry.request.onRejected(reason);
        return true;
    }

    public void rejectAll(RejectionReason reason, long nowNanos) {
        List<QueueEntry> entries;
        synchronized (lock) {
            entries = waiting.listEntries();
            entries.forEach(entry -> removeRejected(entry, reason));
        }
        notifyRejected(entries, reason);
    }

    /**
     * Applies {@code maxQueueWait}, probes for disconnects and updates the limits. Call at least every 50 ms.
     * {@code poolSaturated} is whether the pool has no thread for another task, and {@code cpuSaturated} whether
     * requests use nearly all of the cores.
     */
    public void tick(boolean poolSaturated, boolean cpuSaturated, long nowNanos) {
        List<QueueEntry> expired;
        List<QueueEntry> probes;
        List<LimitLogger.Line> logLines;
        synchronized (lock) {
            if (nowNanos - lastTickNanos > MAX_TICK_INTERVAL_NANOS) {
                lastPauseEndNanos = nowNanos;
            }
            lastTickNanos = nowNanos;
            logLines = limits.updateIfDue(routes.getRoutes(), config, cpuSaturated, nowNanos);
            expired = removeExpired(poolSaturated, nowNanos);
            probes = waiting.takeDueProbes(nowNanos);
        }
        notifyRejected(expired, RejectionReason.QUEUE_TIMEOUT);
        probes.forEach(entry -> probeClient(entry, nowNanos));
        logLines.forEach(LimitLogger.Line::log);
    }

    public int getWaitingCount() {
        return waiting.getSize();
    }

    /** Returns the number of outstanding permits of every kind. */
    public int getRunningCount() {
        return permits.getRunningCount();
    }

    /** Returns the number of requests that have left the application, except those for {@code neverShed} paths. */
    public long getCompletedCount() {
        return permits.getCompletedCount();
    }

    public long getOldestWaitNanos(long nowNanos) {
        long oldestNanos = 0;
        for (RouteQueue queue : waiting.getActiveQueues()) {
            oldestNanos = Math.max(oldestNanos, nowNanos - queue.oldestArrivalNanos);
        }
        return oldestNanos;
    }

    public long getRejectedCount(RejectionReason reason) {
        synchronized (lock) {
            return rejectedCounts.getOrDefault(reason, 0L);
        }
    }

    public RequestStatistics getStatistics(long nowNanos) {
        synchronized (lock) {
            return RequestStatisticsBuilder.build(
                    routes, permits, rejectedCounts, getOldestWaitNanos(nowNanos), nowNanos);
        }
    }

    /** Returns the route of each thread that holds a permit. */
    public Map<Thread, RouteKey> getRoutesByThread() {
        Map<Thread, RouteKey> routesByThread = new HashMap<>();
        permits.forEachOutstanding(permit -> routesByThread.put(permit.thread, permit.route.key));
        return routesByThread;
    }

    private Flow refresh(Flow flow, long nowNanos) {
        return flow.source == pathRules && !flow.route.evicted ? flow : classify(flow.route.key, flow.path, nowNanos);
    }

    private boolean isAdmissible(RouteQueue queue) {
        return permits.getAvailableCount(queue.route, queue.rules) > 0;
    }

    /** Overtaking a request that has only just arrived avoids a convoy, in which every request would be suspended. */
    private boolean mayOvertake(Flow flow, long nowNanos) {
        for (RouteQueue queue : waiting.getActiveQueues()) {
            if (isAdmissible(queue)
                    && (maxQueueSize != Setting.UNBOUNDED
                            || nowNanos - queue.oldestArrivalNanos >= MAX_OVERTAKE_WAIT_NANOS
                            || queue.rules.priority().compareTo(flow.rules.priority()) < 0)) {
                return false;
            }
        }
        return true;
    }

    /**
     * A waiting request counts against {@code maxQueueSize} only beyond the free permits, so the policy's own limits
     * reject nothing that a plain pool would accept. A request that can start at once is always accepted.
     */
    private boolean isQueueFull(RouteQueue target) {
        if (maxQueueSize == Setting.UNBOUNDED) {
            return false;
        }
        int freeCount = Math.max(0, permits.getFreeCount());
        int admissibleCount = 0;
        int samePatternCount = 0;
        for (RouteQueue queue : waiting.getActiveQueues()) {
            if (!queue.isExempt()) {
                admissibleCount += Math.clamp(permits.getAvailableCount(queue.route, queue.rules), 0, queue.size);
                samePatternCount += queue.rules.limit() == target.rules.limit() ? queue.size : 0;
            }
        }
        PatternLimit limit = target.rules.limit();
        if (limit != null && samePatternCount - Math.max(0, limit.getAvailableCount()) >= maxQueueSize) {
            return true;
        }
        boolean startsAtOnce =
                admissibleCount < freeCount && target.size < permits.getAvailableCount(target.route, target.rules);
        return !startsAtOnce && waiting.getNonExemptSize() - freeCount >= maxQueueSize;
    }

    /** A request stays in the queue while its client is probed, so that a concurrent rejection or removal finds it. */
    private @Nullable Admission pollNext(boolean exempt, long nowNanos) {
        Predicate<RouteQueue> admissible =
                exempt ? queue -> permits.isExemptPermitAvailable(queue.rules) : this::isAdmissible;
        QueueEntry probed = null;
        while (true) {
            QueueEntry entry;
            synchronized (lock) {
                entry = probed != null && probed.isWaiting() && !probed.abandoned && admissible.test(probed.queue)
                        ? probed
                        : waiting.selectNext(admissible, nowNanos);
                if (entry == null) {
                    return null;
                }
                if (entry == probed || entry.abandoned || entry.getWaitNanos(nowNanos) < MIN_WAIT_FOR_PROBE_NANOS) {
                    Admission admission = tryAdmit(entry, exempt, nowNanos);
                    if (admission != null) {
                        return admission;
                    }
                    continue;
                }
            }
            probeClient(entry, nowNanos);
            probed = entry;
        }
    }

    private @Nullable Admission tryAdmit(QueueEntry entry, boolean exempt, long nowNanos) {
        RouteQueue queue = entry.queue;
        Permit permit = exempt
                ? permits.tryAcquireExempt(queue.route, entry.path, queue.rules, nowNanos)
                : permits.tryAcquire(queue.route, entry.path, queue.rules, nowNanos);
        if (permit == null) {
            return null;
        }
        waiting.recordClientState(entry, true, nowNanos);
        waiting.remove(entry);
        return new Admission(entry.request, permit);
    }

    /** Drops the request, or moves it behind the others, if its client has disconnected. Call without the lock. */
    private void probeClient(QueueEntry entry, long nowNanos) {
        if (!entry.request.isClientDisconnected()) {
            return;
        }
        synchronized (lock) {
            if (!entry.isWaiting() || entry.abandoned) {
                return;
            }
            waiting.recordClientState(entry, false, nowNanos);
            String dropMode = config.settings().get(Setting.DROP_ABANDONED_REQUESTS);
            if (dropMode.equals("none") || (dropMode.equals("safe") && !entry.request.hasSafeMethod)) {
                waiting.markAbandoned(entry);
                return;
            }
            removeRejected(entry, RejectionReason.CLIENT_DISCONNECTED);
        }
        entry.request.onRejected(RejectionReason.CLIENT_DISCONNECTED);
    }

    private List<QueueEntry> removeExpired(boolean poolSaturated, long nowNanos) {
        if (maxWaitNanos == AdaptiveQueueTimeout.OFF) {
            return List.of();
        }
        List<QueueEntry> expired = new ArrayList<>();
        for (RouteQueue queue : waiting.getActiveQueues()) {
            boolean admissible = isAdmissible(queue);
            // With a free permit and a free thread a request waits only for CPU time, as a running one does.
            if (queue.isExempt() || (admissible && !poolSaturated)) {
                continue;
            }
            queue.timeout.update(true, getWaitStartNanos(queue.getOldest(), admissible), maxWaitNanos, nowNanos);
            long timeoutNanos = queue.timeout.getTimeoutNanos(maxWaitNanos);
            while (queue.size > 0 && nowNanos - getWaitStartNanos(queue.getOldest(), admissible) > timeoutNanos) {
                expired.add(queue.getOldest());
                removeRejected(expired.getLast(), RejectionReason.QUEUE_TIMEOUT);
            }
        }
        return expired;
    }

    /** A request with a free permit waits only for a thread, so neither a process pause nor its task's wait counts. */
    private long getWaitStartNanos(QueueEntry entry, boolean admissible) {
        if (!admissible) {
            return entry.request.arrivalTimeNanos;
        }
        return entry.enqueueNanos - lastPauseEndNanos > 0 ? entry.enqueueNanos : lastPauseEndNanos;
    }

    private void removeRejected(QueueEntry entry, RejectionReason reason) {
        waiting.remove(entry);
        countRejection(entry.queue.route, reason);
    }

    private void countRejection(Route route, RejectionReason reason) {
        rejectedCounts.merge(reason, 1L, Long::sum);
        route.rejectedCounts.merge(reason, 1L, Long::sum);
    }

    private static void notifyRejected(List<QueueEntry> entries, RejectionReason reason) {
        entries.forEach(entry -> entry.request.onRejected(reason));
    }
}
