package io.surgepool.internal.admission;

import io.surgepool.internal.admission.RouteQueue.QueueEntry;
import io.surgepool.monitor.RejectionReason;
import org.jspecify.annotations.Nullable;

/**
 * A request that waits for a permit. It is enqueued at most once. The controller holds no lock while it calls the
 * abstract methods.
 */
public abstract class WaitingRequest {
    final long arrivalTimeNanos;
    final boolean hasSafeMethod;

    /** Null unless the request waits. Guarded by the controller's lock. */
    @Nullable
    QueueEntry queueEntry;

    /** {@code safeMethod} is true for GET, HEAD and OPTIONS. */
    protected WaitingRequest(long arrivalNanos, boolean safeMethod) {
        this.arrivalTimeNanos = arrivalNanos;
        this.hasSafeMethod = safeMethod;
    }

    protected abstract boolean isClientDisconnected();

    /** Called at most once, after the request has left the queue without a permit. */
    protected abstract void onRejected(RejectionReason reason);
}
