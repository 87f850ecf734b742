package io.surgepool.tomcat.internal.request;

import io.surgepool.internal.admission.Flow;
import io.surgepool.monitor.RejectionReason;
import org.apache.coyote.Request;
import org.jspecify.annotations.Nullable;

/**
 * Surgepool's state for one Coyote request object, kept in a note. Tomcat reuses the object for later requests and
 * does not clear notes. Only the thread that Tomcat lets process the request writes these fields.
 */
final class Exchange {
    /** Tomcat leaves the notes from 17 to 31 unallocated. */
    private static final int NOTE_INDEX = 27;

    /** The admission that classified the current request, or null if none did. */
    @Nullable
    RequestAdmission admission;

    @Nullable
    Flow flow;

    /** Whether the request's application is reloading. Tomcat then sleeps before it calls any valve. */
    boolean applicationPaused;

    /** Whether the request is over, although its processor is still async. */
    boolean finished;

    /** Set while the request passes the Engine's valves on its way to {@link AdmissionValve}. */
    @Nullable
    RejectionReason rejection;

    /** Volatile because a socket can be closed, and its processor recycled, by any thread. */
    volatile @Nullable SuspendedRequest suspended;

    static @Nullable Exchange find(Request request) {
        return request.getNote(NOTE_INDEX) instanceof Exchange exchange ? exchange : null;
    }

    static Exchange create(Request request) {
        Exchange exchange = new Exchange();
        request.setNote(NOTE_INDEX, exchange);
        return exchange;
    }
}
