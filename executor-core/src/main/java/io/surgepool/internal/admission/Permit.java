package io.surgepool.internal.admission;

import io.surgepool.internal.admission.PathRules.PatternLimit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The right of one thread to run one request. The first release or cancellation returns it; later ones do nothing. */
public final class Permit {
    enum Kind {
        REQUEST,
        EXEMPT,
        CONTINUATION
    }

    /** The value of {@link #counter} once the permit is returned. */
    static final PatternLimit RETURNED = new PatternLimit(0);

    static final AtomicReferenceFieldUpdater<Permit, @Nullable PatternLimit> COUNTER =
            AtomicReferenceFieldUpdater.newUpdater(Permit.class, PatternLimit.class, "counter");

    final Kind kind;
    final Route route;
    final String path;
    final boolean neverShed;
    final long startNanos;
    final Thread thread = Thread.currentThread();

    /** The pattern that counts this permit. A change of {@code routeLimits} can replace it. */
    volatile @Nullable PatternLimit counter;

    // The position in the PermitRegistry.
    @Nullable
    AtomicReferenceArray<@Nullable Permit> slots;

    int slotIndex;

    Permit(Kind kind, Route route, String path, PathRules.Match rules, long startNanos) {
        this.kind = kind;
        this.route = route;
        this.path = path;
        this.neverShed = rules.exemption() != null;
        this.startNanos = startNanos;
        PatternLimit pattern = kind == Kind.EXEMPT ? rules.exemption() : rules.limit();
        if (pattern != null) {
            this.counter = pattern;
        }
    }
}
