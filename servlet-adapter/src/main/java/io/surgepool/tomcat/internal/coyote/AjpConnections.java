package io.surgepool.tomcat.internal.coyote;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.Lock;
import org.apache.coyote.AbstractProtocol;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Processor;
import org.apache.coyote.Request;
import org.apache.tomcat.util.net.SocketWrapperBase;

/**
 * Tomcat follows each async AJP request, and so each resumed one, with a blocking read of the next request. That holds
 * a pool thread for as long as the proxy keeps the connection idle. This ends such a request without the read.
 */
public final class AjpConnections {
    private AjpConnections() {}

    /**
     * If the request is a finished AJP request, keeps its processor async, so that Tomcat's task ends. A task on
     * {@code executor} then recycles the processor and returns the connection to the poller. Call from the adapter's
     * {@code asyncDispatch}.
     *
     * @return whether it did so; Tomcat's adapter must then get no further event of this request
     */
    public static boolean tryReleaseThread(Request request, AbstractProtocol<?> protocol, Executor executor) {
        if (!Processors.isAjp(request)
                || Processors.getProcessor(request).isAsync()
                || Processors.queryFlag(request, ActionCode.IS_ERROR)) {
            return false;
        }
        SocketWrapperBase<?> socket = Processors.getSocket(request);
        try {
            executor.execute(() -> returnToPoller(socket, protocol));
        } catch (RejectedExecutionException _) {
            return false;
        }
        request.updateCounters();
        Processors.startAsync(request);
        return true;
    }

    private static void returnToPoller(SocketWrapperBase<?> socket, AbstractProtocol<?> protocol) {
        // The lock waits for the end of Tomcat's task.
        Lock lock = Processors.getLock(socket);
        lock.lock();
        try {
            if (socket.takeCurrentProcessor() instanceof Processor processor) {
                protocol.removeWaitingProcessor(processor);
                processor.recycle();
                socket.setCurrentProcessor(processor);
                socket.setReadTimeout(protocol.getKeepAliveTimeout());
                socket.registerReadInterest();
            }
        } finally {
            lock.unlock();
        }
    }
}
