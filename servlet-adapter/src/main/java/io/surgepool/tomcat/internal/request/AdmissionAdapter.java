package io.surgepool.tomcat.internal.request;

import io.surgepool.SurgeExecutor;
import io.surgepool.internal.admission.Flow;
import io.surgepool.internal.admission.Permit;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.tomcat.internal.coyote.AjpConnections;
import io.surgepool.tomcat.internal.coyote.Http2Connection;
import io.surgepool.tomcat.internal.coyote.Processors;
import io.surgepool.tomcat.internal.coyote.TomcatMember;
import io.surgepool.tomcat.internal.request.SuspendedRequest.Outcome;
import io.surgepool.tomcat.internal.route.ResolvedRoute;
import io.surgepool.tomcat.internal.route.RouteResolver;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Adapter;
import org.apache.coyote.Request;
import org.apache.coyote.Response;
import org.apache.coyote.http11.HeadersTooLargeException;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;
import org.apache.tomcat.util.net.SocketEvent;
import org.jspecify.annotations.Nullable;

/**
 * The admission step of one connector. It wraps Tomcat's adapter, so it runs after the headers are parsed and before
 * any valve, filter or servlet. {@code service} begins a request; {@code asyncDispatch} resumes or continues one.
 */
public final class AdmissionAdapter implements Adapter {
    private static final Log LOG = LogFactory.getLog(AdmissionAdapter.class);
    private static final String QUEUE_WAIT_ATTRIBUTE = "io.surgepool.queueWaitMillis";

    /** For tests: suspends each request once, although a permit is free. */
    private static final boolean SUSPEND_EVERY_REQUEST = Boolean.getBoolean("io.surgepool.suspendEveryRequest");

    private final AbstractProtocol<?> protocol;
    private final Adapter delegate;
    private final Supplier<@Nullable RequestAdmission> admissions;
    private final RouteResolver routes;
    private final Set<Request> http11Requests =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private AdmissionAdapter(Connector connector, Supplier<@Nullable RequestAdmission> admissions) {
        this.protocol = (AbstractProtocol<?>) connector.getProtocolHandler();
        this.delegate = connector.getProtocolHandler().getAdapter();
        this.admissions = admissions;
        this.routes = new RouteResolver(connector);
    }

    /** Returns whether this Tomcat has every member that admission needs. */
    public static boolean isSupported() {
        return TomcatMember.Feature.DISPATCH.isAvailable() && TomcatMember.Feature.ADMISSION.isAvailable();
    }

    /** Wraps the connector's adapter, once. {@code admissions} gives null while the connector has another pool. */
    public static void install(Connector connector, Supplier<@Nullable RequestAdmission> admissions) {
        if (connector.getProtocolHandler().getAdapter() == null) {
            connector.addLifecycleListener(new LifecycleListener() {
                @Override
                public void lifecycleEvent(LifecycleEvent event) {
                    if (event.getType().equals(Lifecycle.AFTER_INIT_EVENT)) {
                        connector.removeLifecycleListener(this);
                        install(connector, admissions);
                    }
                }
            });
        } else if (isSupported()
                && connector.getProtocolHandler() instanceof AbstractProtocol
                && find(connector) == null) {
            connector.getProtocolHandler().setAdapter(new AdmissionAdapter(connector, admissions));
            if (admissions.get() != null) {
                Http2Connection.disableDefaultStreamQueue(connector);
            }
        }
    }

    public static @Nullable AdmissionAdapter find(Connector connector) {
        return connector.getProtocolHandler().getAdapter() instanceof AdmissionAdapter adapter ? adapter : null;
    }

    AbstractProtocol<?> getProtocol() {
        return protocol;
    }

    /** Closes each HTTP/1.1 connection whose request is running, waiting or async, after its response. */
    public void disableKeepAlive() {
        http11Requests.forEach(request -> {
            if (request.isProcessing() || Processors.queryFlag(request, ActionCode.ASYNC_IS_ASYNC)) {
                Processors.disableKeepAlive(request);
            }
        });
    }

    @Override
    public void service(Request request, Response response) throws Exception {
        Exchange exchange = getExchange(request);
        // A malformed request cannot be suspended, and reaches no application.
        RequestAdmission admission = response.isError() ? null : admissions.get();
        exchange.admission = admission;
        if (admission == null) {
            delegate.service(request, response);
            return;
        }
        long nowNanos = System.nanoTime();
        long taskWaitNanos = SurgeExecutor.claimQueueWaitNanos();
        // HTTP/2 stamps a request before all of its queues, and the other protocols after.
        long arrivalNanos =
                Processors.isHttp2(request) ? request.getStartTimeNanos() : nowNanos - Math.max(0, taskWaitNanos);
        ResolvedRoute route = routes.resolve(request);
        Flow flow = admission.classify(route, nowNanos);
        exchange.flow = flow;
        exchange.applicationPaused = route.applicationPaused();
        if (SUSPEND_EVERY_REQUEST) {
            suspend(request, exchange, admission, flow, arrivalNanos, nowNanos);
        } else {
            admit(request, exchange, admission, flow, arrivalNanos, nowNanos, taskWaitNanos >= 0);
        }
    }

    private Exchange getExchange(Request request) {
        Exchange exchange = Exchange.find(request);
        if (exchange == null) {
            exchange = Exchange.create(request);
            if (Processors.isHttp11(request)) {
                http11Requests.add(request);
            }
        }
        endSuspension(exchange);
        exchange.finished = false;
        return exchange;
    }

    private void admit(
            Request request,
            Exchange exchange,
            RequestAdmission admission,
            Flow flow,
            long arrivalNanos,
            long nowNanos,
            boolean onPoolThread)
            throws Exception {
        Permit permit = admission.tryAcquire(flow, onPoolThread, nowNanos);
        if (permit == null) {
            suspend(request, exchange, admission, flow, arrivalNanos, nowNanos);
        } else {
            run(request, admission, permit, arrivalNanos, nowNanos);
        }
    }

    private void suspend(
            Request request, Exchange exchange, RequestAdmission admission, Flow flow, long arrivalNanos, long nowNanos)
            throws Exception {
        SuspendedRequest suspended = new SuspendedRequest(this, admission, request, arrivalNanos);
        exchange.suspended = suspended;
        RejectionReason reason = suspended.suspend(() -> {
            RejectionReason rejection = admission.enqueue(flow, suspended, nowNanos);
            // Discarding a body or waiting for a reload would hold a pool thread that has no permit.
            if (rejection != null && (exchange.applicationPaused || !request.isFinished())) {
                admission.sendRejection(suspended, rejection);
                return null;
            }
            return rejection;
        });
        if (reason == null) {
            admission.signalWaitingRequest();
        } else {
            exchange.suspended = null;
            reject(request, exchange, reason, arrivalNanos);
        }
    }

    private void run(Request request, RequestAdmission admission, Permit permit, long arrivalNanos, long startNanos)
            throws Exception {
        Http2Connection upload = null;
        try {
            upload = Http2Connection.findForUpload(request);
            admission.recordStart(upload, publishQueueWait(request, startNanos - arrivalNanos));
            delegate.service(request, request.getResponse());
        } finally {
            // An async request may read its body at any later time.
            boolean uploadEnded = upload != null && !Processors.queryFlag(request, ActionCode.ASYNC_IS_ASYNC);
            admission.recordEnd(permit, uploadEnded ? upload : null, startNanos);
        }
    }

    private void reject(Request request, Exchange exchange, RejectionReason reason, long arrivalNanos)
            throws Exception {
        publishQueueWait(request, System.nanoTime() - arrivalNanos);
        exchange.rejection = reason;
        try {
            delegate.service(request, request.getResponse());
        } finally {
            exchange.rejection = null;
        }
        RejectionResponse.afterAccessLog(request);
    }

    // On the Coyote request, because setting it on the servlet request would call the application's listeners.
    private static long publishQueueWait(Request request, long waitNanos) {
        long nonNegativeNanos = Math.max(0, waitNanos);
        request.setAttribute(QUEUE_WAIT_ATTRIBUTE, TimeUnit.NANOSECONDS.toMillis(nonNegativeNanos));
        return nonNegativeNanos;
    }

    @Override
    public boolean asyncDispatch(Request request, Response response, SocketEvent event) throws Exception {
        Exchange exchange = Exchange.find(request);
        RequestAdmission admission = exchange == null ? null : exchange.admission;
        Flow flow = exchange == null ? null : exchange.flow;
        if (exchange == null || admission == null || flow == null) {
            return delegate.asyncDispatch(request, response, event);
        }
        if (exchange.finished) {
            return event != SocketEvent.ERROR;
        }
        SuspendedRequest suspended = exchange.suspended;
        boolean open;
        if (suspended != null) {
            open = dispatchSuspended(request, exchange, admission, flow, suspended, event);
        } else {
            open = dispatchContinuation(request, admission, flow, event);
        }
        exchange.finished = open && AjpConnections.tryReleaseThread(request, protocol, admission.getOverflowThreads());
        return open;
    }

    private boolean dispatchContinuation(Request request, RequestAdmission admission, Flow flow, SocketEvent event)
            throws Exception {
        Permit permit = admission.acquireForContinuation(flow);
        try {
            return delegate.asyncDispatch(request, request.getResponse(), event);
        } finally {
            admission.release(permit, System.nanoTime());
        }
    }

    /** Tomcat's adapter has not seen this request, so no event of it may reach that adapter's {@code asyncDispatch}. */
    private boolean dispatchSuspended(
            Request request,
            Exchange exchange,
            RequestAdmission admission,
            Flow flow,
            SuspendedRequest suspended,
            SocketEvent event)
            throws Exception {
        if ((event == SocketEvent.ERROR && !suspended.recordError())
                || Processors.queryFlag(request, ActionCode.IS_ERROR)) {
            endSuspension(exchange);
            return false;
        }
        Outcome outcome = suspended.tryCompleteDispatch();
        if (outcome == null) {
            return true;
        }
        exchange.suspended = null;
        long nowNanos = System.nanoTime();
        try {
            switch (outcome) {
                case Outcome.Run admitted ->
                    run(request, admission, admitted.permit(), suspended.arrivalNanos, nowNanos);
                case Outcome.Reject(RejectionReason reason) ->
                    reject(request, exchange, reason, suspended.arrivalNanos);
                case Outcome.Readmit() ->
                    admit(
                            request,
                            exchange,
                            admission,
                            flow,
                            suspended.arrivalNanos,
                            nowNanos,
                            SurgeExecutor.claimQueueWaitNanos() >= 0);
            }
        } catch (RuntimeException e) {
            sendServerError(request.getResponse(), e);
        }
        Processors.finishResumedRequest(request);
        return true;
    }

    /** Tomcat's ordinary path answers 500 here, as for oversized response headers. Its async path only closes. */
    private static void sendServerError(Response response, RuntimeException failure) {
        if (response.isCommitted() && !(failure instanceof HeadersTooLargeException)) {
            throw failure;
        }
        LOG.error("Error processing request", failure);
        response.setCommitted(false);
        response.reset();
        response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
        response.setContentLength(0);
        response.action(ActionCode.CLOSE, null);
    }

    private static void endSuspension(Exchange exchange) {
        SuspendedRequest suspended = exchange.suspended;
        if (suspended != null) {
            exchange.suspended = null;
            suspended.end();
        }
    }

    @Override
    public void checkRecycled(Request request, Response response) {
        Exchange exchange = Exchange.find(request);
        if (exchange != null) {
            endSuspension(exchange);
        }
        delegate.checkRecycled(request, response);
    }

    @Override
    public boolean prepare(Request request, Response response) throws Exception {
        return delegate.prepare(request, response);
    }

    @Override
    public void log(Request request, Response response, long timeNanos) {
        delegate.log(request, response, timeNanos);
    }

    @Override
    public String getDomain() {
        return delegate.getDomain();
    }
}
