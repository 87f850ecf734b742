package io.surgepool.monitor;

import java.util.Locale;

/** Why a request did not reach the application. */
public enum RejectionReason {
    /** {@code maxQueueSize} requests were waiting. */
    QUEUE_FULL,
    /** The request waited for longer than {@code maxQueueWait} allows. */
    QUEUE_TIMEOUT,
    /** The client closed the connection or reset the stream while the request waited. */
    CLIENT_DISCONNECTED,
    /** Waiting requests were about to exhaust the connector's {@code maxConnections}. */
    CONNECTION_LIMIT,
    /** Waiting requests were about to exhaust the heap. */
    MEMORY_LIMIT,
    /** The server stopped before the request could run. */
    SHUTDOWN;

    /** Returns the name used in response headers and metric labels, such as {@code queue-full}. */
    public String getLabel() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
