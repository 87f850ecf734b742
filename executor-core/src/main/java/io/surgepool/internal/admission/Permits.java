package io.surgepool.internal.admission;

import io.surgepool.internal.admission.PathRules.Match;
import io.surgepool.internal.admission.PathRules.PatternLimit;
import io.surgepool.internal.admission.Permit.Kind;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts and issues permits, with no lock.
 *
 * <p>Invariants: an acquisition never takes the total above {@code permitCount}, nor a pattern above its limit; only
 * continuations exceed them. A route's own limits are estimates, and concurrent acquisitions may each pass them by one.
 * An acquisition that fails at its second counter undoes the first, which can fail a concurrent one; its caller then
 * enqueues and signals, or polls again, so no waiting request is stranded.
 */
final class Permits {
    static final int MAX_EXEMPT_COUNT = 24;

    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger runningExempt = new AtomicInteger();
    private final LongAdder completed = new LongAdder();
    private final PermitRegistry registry = new PermitRegistry(256);
    private volatile int permitCount;

    void setPermitCount(int permitCount) {
        this.permitCount = permitCount;
    }

    int getPermitCount() {
        return permitCount;
    }

    /** Returns the number of unused permits, which is negative after {@code permitCount} was lowered. */
    int getFreeCount() {
        return permitCount - running.get();
    }

    int getRunningCount() {
        return running.get() + runningExempt.get();
    }

    long getCompletedCount() {
        return completed.sum();
    }

    /** Returns how many more requests with this route and these rules may start now. */
    int getAvailableCount(Route route, Match rules) {
        int total = running.get();
        int available = Math.min(permitCount - total, route.getAvailableCount(total));
        PatternLimit limit = rules.limit();
        return limit != null ? Math.min(available, limit.getAvailableCount()) : available;
    }

    boolean isExemptPermitAvailable(Match rules) {
        PatternLimit exemption = rules.exemption();
        return exemption != null && exemption.getAvailableCount() > 0 && runningExempt.get() < MAX_EXEMPT_COUNT;
    }

    @Nullable
    Permit tryAcquire(Route route, String path, Match rules, long nowNanos) {
        return getAvailableCount(route, rules) > 0 && tryIncrementBoth(rules.limit(), running, permitCount)
                ? register(new Permit(Kind.REQUEST, route, path, rules, nowNanos))
                : null;
    }

    @Nullable
    Permit tryAcquireExempt(Route route, String path, Match rules, long nowNanos) {
        PatternLimit exemption = rules.exemption();
        if (exemption == null || !tryIncrementBoth(exemption, runningExempt, MAX_EXEMPT_COUNT)) {
            return null;
        }
        exemption.lastAcquireNanos = nowNanos;
        return register(new Permit(Kind.EXEMPT, route, path, rules, nowNanos));
    }

    Permit acquireForContinuation(Route route, String path, Match rules, long nowNanos) {
        running.incrementAndGet();
        PatternLimit limit = rules.limit();
        if (limit != null) {
            limit.running.incrementAndGet();
        }
        return register(new Permit(Kind.CONTINUATION, route, path, rules, nowNanos));
    }

    /** Returns a permit. {@code used} is false if its request never ran. */
    void release(Permit permit, boolean used, long nowNanos) {
        PatternLimit counter = Permit.COUNTER.getAndSet(permit, Permit.RETURNED);
        if (counter == Permit.RETURNED) {
            return;
        }
        PermitRegistry.remove(permit);
        if (used && permit.kind != Kind.CONTINUATION) {
            permit.route.recordCompletion(Math.max(0, nowNanos - permit.startNanos));
            if (!permit.neverShed) {
                completed.increment();
            }
        }
        if (counter != null) {
            counter.running.decrementAndGet();
        }
        permit.route.running.decrementAndGet();
        (permit.kind == Kind.EXEMPT ? runningExempt : running).decrementAndGet();
    }

    /** Moves each outstanding permit to the {@code routeLimits} pattern that now matches its path. */
    void reclassify(PathRules rules) {
        registry.forEach(permit -> {
            PatternLimit previous = permit.counter;
            PatternLimit current = rules.match(permit.path).limit();
            if (permit.kind == Kind.EXEMPT || previous == Permit.RETURNED || previous == current) {
                return;
            }
            if (current != null) {
                current.running.incrementAndGet();
            }
            PatternLimit surplus = Permit.COUNTER.compareAndSet(permit, previous, current) ? previous : current;
            if (surplus != null) {
                surplus.running.decrementAndGet();
            }
        });
    }

    void forEachOutstanding(Consumer<Permit> action) {
        registry.forEach(action);
    }

    private Permit register(Permit permit) {
        permit.route.running.incrementAndGet();
        registry.add(permit);
        return permit;
    }

    private static boolean tryIncrementBoth(@Nullable PatternLimit pattern, AtomicInteger total, int totalLimit) {
        if (pattern != null && !tryIncrement(pattern.running, pattern.limit)) {
            return false;
        }
        boolean acquired = tryIncrement(total, totalLimit);
        if (!acquired && pattern != null) {
            pattern.running.decrementAndGet();
        }
        return acquired;
    }

    private static boolean tryIncrement(AtomicInteger counter, int limit) {
        for (int count = counter.get(); count < limit; count = counter.get()) {
            if (counter.compareAndSet(count, count + 1)) {
                return true;
            }
        }
        return false;
    }

    /**
     * The lock-free set of outstanding permits. A permit takes the slot of its thread's hash, so a thread usually
     * writes only its own slot, or else a random one. If all it tries are taken, it goes to the next, larger segment.
     * Iteration is weakly consistent.
     */
    static final class PermitRegistry {
        private static final int PROBE_COUNT = 8;
        private static final int GROWTH_FACTOR = 4;

        private final AtomicReferenceArray<@Nullable Permit> slots;
        private final AtomicReference<@Nullable PermitRegistry> next = new AtomicReference<>();

        /** {@code slotCount} is a power of two. */
        PermitRegistry(int slotCount) {
            slots = new AtomicReferenceArray<>(slotCount);
        }

        void add(Permit permit) {
            // Fibonacci hashing separates consecutive thread IDs, and so their cache lines.
            int hash = (int) ((permit.thread.threadId() * 0x9E3779B97F4A7C15L) >>> 40);
            for (int i = 0; i < PROBE_COUNT; i++) {
                int index = (i == 0 ? hash : ThreadLocalRandom.current().nextInt()) & (slots.length() - 1);
                if (slots.get(index) == null && slots.compareAndSet(index, null, permit)) {
                    permit.slots = slots;
                    permit.slotIndex = index;
                    return;
                }
            }
            if (next.get() == null) {
                next.compareAndSet(null, new PermitRegistry(slots.length() * GROWTH_FACTOR));
            }
            Objects.requireNonNull(next.get()).add(permit);
        }

        static void remove(Permit permit) {
            Objects.requireNonNull(permit.slots).set(permit.slotIndex, null);
        }

        void forEach(Consumer<Permit> action) {
            for (int i = 0; i < slots.length(); i++) {
                Permit permit = slots.get(i);
                if (permit != null) {
                    action.accept(permit);
                }
            }
            PermitRegistry segment = next.get();
            if (segment != null) {
                segment.forEach(action);
            }
        }
    }
}
