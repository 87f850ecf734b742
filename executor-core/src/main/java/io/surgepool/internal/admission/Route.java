package io.surgepool.internal.admission;

import io.surgepool.internal.admission.LimitUpdater.RouteSampler;
import io.surgepool.internal.admission.PathRules.PatternLimit;
import io.surgepool.internal.limit.IsolationLimit;
import io.surgepool.internal.limit.RouteLoad;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;
import org.jspecify.annotations.Nullable;

/** The counters and limits of one route. Plain fields are guarded by the controller's lock. */
final class Route {
    /** The adaptive limit, which {@code members} share. */
    record SharedLimit(int limit, List<Route> members) {
        int getAvailableCount() {
            int available = limit;
            for (int i = 0; i < members.size(); i++) {
                available -= members.get(i).running.get();
            }
            return available;
        }
    }

    /** The most requests that may run now, and what determines that. */
    record EffectiveLimit(int limit, LimitSource source) {
        EffectiveLimit lowerTo(long otherLimit, LimitSource otherSource) {
            return otherLimit < limit ? new EffectiveLimit((int) Math.max(0, otherLimit), otherSource) : this;
        }
    }

    final RouteKey key;
    final AtomicInteger running = new AtomicInteger();
    final AtomicLong completed = new AtomicLong();
    final AtomicLong totalRunNanos = new AtomicLong();

    /** Added to only under an adaptive limit, which needs the variance. */
    final DoubleAdder runNanosSquareSum = new DoubleAdder();

    final Map<RejectionReason, Long> rejectedCounts = new EnumMap<>(RejectionReason.class);
    final Map<PathRules.Match, RouteQueue> queues = new HashMap<>();
    final RouteLoad load;
    final RouteSampler sampler = new RouteSampler();
    int waitingCount;

    volatile IsolationLimit isolationLimit = IsolationLimit.NONE;
    volatile @Nullable SharedLimit adaptiveLimit;
    volatile boolean evicted;

    /** The rules of the route's latest request. Usually all of a route's requests have the same. */
    volatile PathRules.Match latestRules = PathRules.Match.NONE;

    Route(RouteKey key) {
        this.key = key;
        this.load = new RouteLoad(key.application());
    }

    /** Returns how many more requests the policies let this route start. */
    int getAvailableCount(int totalRunning) {
        int available = isolationLimit.getAvailableCount(running.get(), totalRunning);
        SharedLimit shared = adaptiveLimit;
        return shared != null ? Math.min(available, shared.getAvailableCount()) : available;
    }

    /** Isolation always keeps some permits free, so it is reported only while it holds requests back. */
    EffectiveLimit computeEffectiveLimit(Permits permits) {
        EffectiveLimit effective = new EffectiveLimit(permits.getPermitCount(), LimitSource.NONE);
        PatternLimit pattern = latestRules.limit();
        if (pattern != null) {
            effective = effective.lowerTo(pattern.limit, LimitSource.CONFIGURED);
        }
        SharedLimit shared = adaptiveLimit;
        if (shared != null) {
            effective = effective.lowerTo(shared.limit(), LimitSource.ADAPTIVE);
        }
        int count = running.get();
        int freeCount = permits.getFreeCount();
        boolean isolated = waitingCount > 0
                && freeCount > 0
                && isolationLimit.getAvailableCount(count, permits.getPermitCount() - freeCount) <= 0;
        return isolated ? effective.lowerTo(count, LimitSource.ISOLATION) : effective;
    }

    void recordRules(PathRules.Match rules) {
        if (!rules.equals(latestRules)) {
            latestRules = rules;
        }
    }

    void recordCompletion(long runNanos) {
        if (adaptiveLimit != null) {
            runNanosSquareSum.add((double) runNanos * runNanos);
        }
        totalRunNanos.addAndGet(runNanos);
        completed.incrementAndGet();
    }

    boolean isIdle() {
        return running.get() == 0 && waitingCount == 0;
    }

    /** Returns about how many requests completed in the last minute. */
    double countRecentCompletions() {
        return load.getRecentCompletionCount() + sampler.countUnsampledCompletions(this);
    }

    RouteQueue getQueue(PathRules.Match rules) {
        return queues.computeIfAbsent(rules, _ -> new RouteQueue(this, rules));
    }
}
