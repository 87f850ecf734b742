package io.surgepool.tomcat.internal.coyote;

import static io.surgepool.tomcat.internal.coyote.TomcatMember.HTTP11_END_REQUEST;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.HTTP11_KEEP_ALIVE;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.PROCESSOR_SOCKET;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.REQUEST_PROCESSOR;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.STREAM_TASK_PROCESSOR;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import org.apache.coyote.AbstractProcessor;
import org.apache.coyote.ActionCode;
import org.apache.coyote.AsyncContextCallback;
import org.apache.coyote.Request;
import org.apache.coyote.ajp.AjpProcessor;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.apache.tomcat.util.net.SocketWrapperBase;

/** Reads and changes the state that a request's processor keeps. Needs {@link TomcatMember.Feature#ADMISSION}. */
public final class Processors {
    private static final AsyncContextCallback NO_CALLBACK = new AsyncContextCallback() {
        @Override
        public boolean isAvailable() {
            return true;
        }

        @Override
        public void fireOnComplete() {}

        @Override
        public void incrementInProgressAsyncCount() {}

        @Override
        public void decrementInProgressAsyncCount() {}
    };

    private Processors() {}

    /** Enters Coyote's async state, with no timeout and unknown to the application. */
    public static void startAsync(Request request) {
        request.action(ActionCode.ASYNC_START, NO_CALLBACK);
        request.action(ActionCode.ASYNC_SETTIMEOUT, -1L);
    }

    public static boolean isHttp11(Request request) {
        return REQUEST_PROCESSOR.get(request) instanceof Http11Processor;
    }

    /** Over AJP, {@code request.protocol()} names the protocol of the proxy's client, so it cannot tell this. */
    public static boolean isHttp2(Request request) {
        return STREAM_TASK_PROCESSOR.isFieldValue(REQUEST_PROCESSOR.get(request));
    }

    public static boolean isAjp(Request request) {
        return REQUEST_PROCESSOR.get(request) instanceof AjpProcessor;
    }

    public static SocketWrapperBase<?> getSocket(Request request) {
        return PROCESSOR_SOCKET.getNonNull(getProcessor(request), SocketWrapperBase.class);
    }

    public static Lock getLock(SocketWrapperBase<?> socket) {
        return ConnectorTasks.getSocketLock(socket);
    }

    /** Returns the result of an action that answers through an {@link AtomicBoolean}. */
    public static boolean queryFlag(Request request, ActionCode query) {
        AtomicBoolean result = new AtomicBoolean();
        request.action(query, result);
        return result.get();
    }

    /** Returns whether this is an HTTP/1.1 connection that Tomcat will keep open after the response. */
    public static boolean isKeepAlive(Request request) {
        return isHttp11(request) && HTTP11_KEEP_ALIVE.getNonNull(getProcessor(request), Boolean.class);
    }

    /** Closes an HTTP/1.1 connection after its current response, with a header if that is not yet committed. */
    public static void disableKeepAlive(Request request) {
        if (isHttp11(request)) {
            HTTP11_KEEP_ALIVE.set(getProcessor(request), false);
        }
    }

    /**
     * Call after a resumed request has been served. Tomcat's async path omits steps of its ordinary path: closing a
     * response that no application wrote and, without keep-alive, the protocol upgrade and discarding the unread body.
     */
    public static void finishResumedRequest(Request request) {
        AbstractProcessor processor = getProcessor(request);
        if (processor.isAsync()) {
            return;
        }
        if (queryFlag(request, ActionCode.IS_IO_ALLOWED)) {
            request.action(ActionCode.CLOSE, null);
        }
        // Tomcat would skip this body, and then parse it as the next request: it tests keepAlive too early.
        int status = request.getResponse().getStatus();
        if (request.hasExpectation() && !request.isFinished() && status / 100 != 2) {
            disableKeepAlive(request);
        }
        if (processor instanceof Http11Processor && !isKeepAlive(request)) {
            if (processor.isUpgrade()) {
                HTTP11_KEEP_ALIVE.set(processor, true);
            } else {
                HTTP11_END_REQUEST.invoke(processor);
            }
        }
    }

    /**
     * Returns whether the client of a suspended HTTP/1.1 or AJP request has closed its side of the connection. An end
     * of stream behind unread data is not visible. NIO2 is not probed: that would leave a read with a timeout pending.
     */
    public static boolean isEndOfStream(SocketWrapperBase<?> socket) {
        Lock lock = getLock(socket);
        if (!(socket instanceof NioSocketWrapper) || !lock.tryLock()) {
            return false;
        }
        try {
            // At end of stream, recent releases return true and older ones throw.
            return socket.isReadyForRead() && socket.getSocketBufferHandler().isReadBufferEmpty();
        } catch (IOException _) {
            return true;
        } finally {
            lock.unlock();
        }
    }

    public static AbstractProcessor getProcessor(Request request) {
        return REQUEST_PROCESSOR.getNonNull(request, AbstractProcessor.class);
    }
}
