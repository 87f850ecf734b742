package io.surgepool.internal.limit;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts the requests of one route that are parked on the same pool or lock. Not thread-safe.
 *
 * <p>Long polls also share a blocker, but a limit would only delay them. A pool serves the oldest request and a
 * condition does not, so a shared blocker on which the oldest request stays parked is ignored for ten minutes. Between
 * samples it references blockers only weakly, because they belong to an application.
 */
public final class BlockerCounter {
    private static final long CONDITION_MEMORY_NANOS = 600_000_000_000L;
    private static final int MAX_CONDITIONS = 8;

    /** One sample can fall between a pool's hand-off to the oldest request and the wake-up of its thread. */
    private static final int MIN_CONDITION_SAMPLES = 3;

    private record Condition(WeakReference<Object> blocker, long seenNanos) {}

    private final IdentityHashMap<Object, Integer> parkedCounts = new IdentityHashMap<>(2);
    private final Deque<Condition> conditions = new ArrayDeque<>(1);
    private @Nullable Object oldestBlocker;
    private double oldestAgeSeconds;
    private WeakReference<@Nullable Object> candidate = new WeakReference<>(null);
    private int candidateSampleCount;

    /** Adds a running request to the next sample. {@code blocker} is null if its thread is not parked. */
    public void addRequest(@Nullable Object blocker, double ageSeconds) {
        if (blocker != null) {
            parkedCounts.merge(blocker, 1, Integer::sum);
        }
        if (ageSeconds >= oldestAgeSeconds) {
            oldestAgeSeconds = ageSeconds;
            oldestBlocker = blocker;
        }
    }

    /** Ends the sample, and returns the most requests that share one pool or lock. */
    public int takeContendingCount(long nowNanos) {
        conditions.removeIf(condition -> nowNanos - condition.seenNanos() >= CONDITION_MEMORY_NANOS);
        Integer sharingCount = parkedCounts.remove(oldestBlocker);
        if (oldestBlocker != null && sharingCount != null && sharingCount > 1) {
            recordBlockerOfOldest(oldestBlocker, nowNanos);
        } else {
            candidateSampleCount = 0;
        }
        conditions.forEach(condition -> parkedCounts.remove(condition.blocker().get()));
        int maxCount = parkedCounts.values().stream().reduce(0, Math::max);
        parkedCounts.clear();
        oldestBlocker = null;
        oldestAgeSeconds = 0;
        return maxCount > 1 ? maxCount : 0;
    }

    private void recordBlockerOfOldest(Object blocker, long nowNanos) {
        if (!candidate.refersTo(blocker)) {
            candidate = new WeakReference<>(blocker);
            candidateSampleCount = 0;
        }
        if (++candidateSampleCount == MIN_CONDITION_SAMPLES) {
            candidateSampleCount = 0;
            conditions.removeIf(condition -> condition.blocker().refersTo(blocker));
            conditions.addFirst(new Condition(new WeakReference<>(blocker), nowNanos));
            if (conditions.size() > MAX_CONDITIONS) {
                conditions.removeLast();
            }
        }
    }
}
