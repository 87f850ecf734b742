package io.surgepool.tomcat.internal.request;

import io.surgepool.internal.admission.Permit;
import io.surgepool.internal.admission.WaitingRequest;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.tomcat.internal.coyote.Http2Connection;
import io.surgepool.tomcat.internal.coyote.Processors;
import io.surgepool.tomcat.internal.dispatch.TaskDispatcher;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Processor;
import org.apache.coyote.Request;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/**
 * A request that waits with no thread. It is in Coyote's async state, which lies below the Servlet API's, so the
 * application later sees an ordinary request.
 *
 * <p>States: {@code WAITING}, then {@code RESUMING} once Tomcat has been told to dispatch it, then {@code ENDED}, which
 * can also follow {@code WAITING} if the connection closes.
 *
 * <p>Invariants: Tomcat's request object is touched only under this monitor and before {@code ENDED}, and the adapter
 * calls {@link #end} before Tomcat reuses that object, so a resume never reaches a recycled request. A permit is used
 * only by the thread that resumes with it, within {@link #resume}, so it cannot leak. Lock order: socket, this,
 * controller.
 */
final class SuspendedRequest extends WaitingRequest {
    private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS");

    /** What to do with a request that is dispatched. */
    sealed interface Outcome {
        record Run(Permit permit, Thread resumingThread) implements Outcome {}

        record Reject(RejectionReason reason) implements Outcome {}

        /** The dispatch did not run on the thread that holds the permit, so the request needs a new one. */
        record Readmit() implements Outcome {}
    }

    private enum State {
        WAITING,
        RESUMING,
        ENDED
    }

    final long arrivalNanos;
    final AdmissionAdapter adapter;
    final @Nullable Http2Connection upload;

    private final RequestAdmission admission;
    private final Request request;
    private final Processor processor;
    private final SocketWrapperBase<?> socket;
    private final boolean http2;
    private final long readTimeoutMillis;
    private volatile boolean streamReset;

    private State state = State.WAITING;

    private Outcome outcome = new Outcome.Readmit();

    SuspendedRequest(AdmissionAdapter adapter, RequestAdmission admission, Request request, long arrivalNanos) {
        super(arrivalNanos, SAFE_METHODS.contains(request.method().toString()));
        this.arrivalNanos = arrivalNanos;
        this.adapter = adapter;
        this.admission = admission;
        this.request = request;
        this.processor = Processors.getProcessor(request);
        this.socket = Processors.getSocket(request);
        this.http2 = Processors.isHttp2(request);
        this.upload = Http2Connection.findForUpload(request);
        this.readTimeoutMillis = socket.getReadTimeout();
    }

    /** Suspends the request, unless {@code enqueue} returns a reason to reject it, which is then returned. */
    synchronized @Nullable RejectionReason suspend(Supplier<@Nullable RejectionReason> enqueue) {
        RejectionReason reason = enqueue.get();
        if (reason == null) {
            Processors.startAsync(request);
        } else {
            state = State.ENDED;
        }
        return reason;
    }

    /** Has Tomcat dispatch the request, on the calling thread if possible. */
    void resume(Outcome next, Runnable cancelUnusedPermit) {
        // The lock waits out the suspending task, which would otherwise do the dispatch itself.
        Lock lock = http2 ? null : Processors.getLock(socket);
        if (lock != null) {
            lock.lock();
        }
        try {
            Runnable task = requestDispatch(next);
            if (task != null) {
                task.run();
                releaseIfNotDispatched();
            }
        } catch (RejectedExecutionException _) {
            // The connector has stopped, and closes the connection.
        } finally {
            if (lock != null) {
                lock.unlock();
            }
            if (next instanceof Outcome.Run && withdrawPermit(next)) {
                cancelUnusedPermit.run();
            }
        }
    }

    private synchronized @Nullable Runnable requestDispatch(Outcome next) {
        if (state != State.WAITING) {
            return null;
        }
        state = State.RESUMING;
        outcome = next;
        return TaskDispatcher.captureTask(() -> request.action(ActionCode.ASYNC_DISPATCH, null));
    }

    /** Tomcat neither dispatches nor releases an HTTP/2 stream that it has closed for a stream error, or pruned. */
    private synchronized void releaseIfNotDispatched() {
        if (http2 && state == State.RESUMING) {
            state = State.ENDED;
            outcome = new Outcome.Readmit();
            adapter.getProtocol().removeWaitingProcessor(processor);
            processor.recycle();
        }
    }

    /** Returns whether the permit was unused. A later dispatch of the request must then acquire another. */
    private synchronized boolean withdrawPermit(Outcome run) {
        boolean used = state == State.ENDED && outcome == run;
        outcome = new Outcome.Readmit();
        return !used;
    }

    /** Leaves the async state if the request has been resumed, and returns what to do. Returns null if it still waits. */
    synchronized @Nullable Outcome tryCompleteDispatch() {
        if (state != State.RESUMING || !Processors.queryFlag(request, ActionCode.ASYNC_IS_DISPATCHING)) {
            return null;
        }
        state = State.ENDED;
        request.action(ActionCode.ASYNC_DISPATCHED, null);
        // Tomcat's async path never starts a sendfile.
        request.setSendfile(false);
        if (!http2) {
            // As on stock, the time in the access log excludes the wait, and an upload has its own timeout.
            request.setStartTimeNanos(System.nanoTime());
            socket.setReadTimeout(readTimeoutMillis);
        }
        if (outcome instanceof Outcome.Run run && run.resumingThread() != Thread.currentThread()) {
            outcome = new Outcome.Readmit();
        }
        return outcome;
    }

    /** Ends a request whose connection has closed or failed. */
    void end() {
        synchronized (this) {
            if (state == State.ENDED) {
                return;
            }
            state = State.ENDED;
            outcome = new Outcome.Readmit();
        }
        admission.remove(this);
    }

    /** Returns whether the request can still be resumed after an error event, as a reset HTTP/2 stream can. */
    boolean recordError() {
        streamReset = true;
        return http2;
    }

    /** Returns whether rejecting this request frees a connection. */
    boolean holdsConnection() {
        return !http2;
    }

    boolean isConnectionClosed() {
        return socket.isClosed();
    }

    @Override
    protected synchronized boolean isClientDisconnected() {
        return state != State.WAITING
                || streamReset
                || socket.isClosed()
                || (!http2 && Processors.isEndOfStream(socket));
    }

    @Override
    protected void onRejected(RejectionReason reason) {
        admission.sendRejection(this, reason);
    }
}
