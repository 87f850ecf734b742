package io.surgepool.tomcat.internal.request;

import io.surgepool.tomcat.internal.coyote.Http2Connection;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;

/**
 * Keeps waiting HTTP/2 uploads from starving a running one of the connection's flow-control window.
 *
 * <p>States of a connection: narrow; pending, from when it has a running upload and another is waiting or
 * would have to wait; wide, after {@link #widenPending}. Invariants: it passes through them once, and Tomcat's
 * overhead check is off only while it is pending. This object's monitor guards all state.
 */
final class UploadWindows {
    private static final class UploadState {
        int runningCount;
        int waitingCount;
        boolean wide;
    }

    private final Executor overflow;
    private final Map<Object, UploadState> statesByHandler = new WeakHashMap<>();
    private final Queue<Runnable> pendingUpdates = new ArrayDeque<>();

    UploadWindows(Executor overflow) {
        this.overflow = overflow;
    }

    synchronized void addUploads(Http2Connection connection, int runningCount, int waitingCount) {
        UploadState state = statesByHandler.computeIfAbsent(connection.handler(), _ -> new UploadState());
        state.runningCount += runningCount;
        state.waitingCount += waitingCount;
        if (state.runningCount > 0 && state.waitingCount > 0) {
            requestWideWindow(connection);
        }
    }

    synchronized void requestWideWindow(Http2Connection connection) {
        UploadState state = statesByHandler.computeIfAbsent(connection.handler(), _ -> new UploadState());
        if (!state.wide) {
            state.wide = true;
            long overheadCount = connection.suspendOverheadCheck();
            pendingUpdates.add(() -> {
                try {
                    connection.widenWindow();
                } finally {
                    connection.resumeOverheadCheck(overheadCount);
                }
            });
        }
    }

    /** Returns whether the connection is pending or wide, so that Tomcat may buffer each of its uploads. */
    synchronized boolean isWide(Http2Connection connection) {
        UploadState state = statesByHandler.get(connection.handler());
        return state != null && state.wide;
    }

    /** Call after the heap limit is enforced. */
    synchronized void widenPending() {
        while (!pendingUpdates.isEmpty()) {
            overflow.execute(pendingUpdates.element());
            pendingUpdates.remove();
        }
    }
}
