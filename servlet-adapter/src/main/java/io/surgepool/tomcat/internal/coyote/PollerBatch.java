package io.surgepool.tomcat.internal.coyote;

import java.nio.channels.ClosedSelectorException;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;

/**
 * Finds the end of each batch that the NIO connector's poller submits.
 *
 * <p>The poller drops its interest in a socket before it submits its task, and the worker asks for it again after
 * the response. The JDK tells the kernel of such changes only at the next poll. So a request that is answered before
 * then saves two system calls, and the poller's wake-up.
 */
public final class PollerBatch {
    private PollerBatch() {}

    /** Returns whether the caller is the poller, and will poll again after this task. */
    public static boolean isLastTask(Runnable task) {
        // A socket with an error comes from the sweep for timeouts, which may submit thousands.
        if (!Thread.currentThread().getName().endsWith("-Poller")
                || !(ConnectorTasks.findSocket(task) instanceof NioSocketWrapper socket)
                || socket.getError() != null) {
            return false;
        }
        try {
            // The poller removes each key before it processes it.
            return socket.getPoller().getSelector().selectedKeys().isEmpty();
        } catch (ClosedSelectorException stopped) {
            // An application's thread can have such a name too, and outlive the connector.
            return false;
        }
    }
}
