package io.surgepool.tomcat.internal.coyote;

import static io.surgepool.tomcat.internal.coyote.TomcatMember.HTTP2_OVERHEAD_COUNT;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.HTTP2_PROTOCOL;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.HTTP2_RESET_FACTOR;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.HTTP2_WINDOW_UPDATE;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.STREAM_HANDLER;

import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Request;
import org.apache.coyote.UpgradeProtocol;
import org.apache.coyote.http2.Http2Protocol;
import org.jspecify.annotations.Nullable;

/**
 * A view of one HTTP/2 connection.
 *
 * @param handler Tomcat's {@code Http2UpgradeHandler}
 */
public record Http2Connection(Object handler) {
    private static final long MAX_WINDOW_BYTES = 1 << 30;

    /** Tomcat's reset of a rejected upload, and the reset with which some clients answer it. */
    private static final int RESETS_PER_REJECTED_UPLOAD = 2;

    /** Small DATA frames that are still in flight when the wider window reaches the client. */
    private static final int SMALL_FRAMES_IN_FLIGHT = 8;

    /** Returns the connection of an HTTP/2 request whose body is not yet read, or else null. */
    public static @Nullable Http2Connection findForUpload(Request request) {
        return Processors.isHttp2(request)
                        && TomcatMember.Feature.HTTP2_UPLOADS.isAvailable()
                        && !Processors.queryFlag(request, ActionCode.REQUEST_BODY_FULLY_READ)
                ? new Http2Connection(STREAM_HANDLER.getNonNull(Processors.getProcessor(request), Object.class))
                : null;
    }

    /**
     * A connection holds back the streams above {@code maxConcurrentStreamExecution} in a queue that admission cannot
     * see. This switches that queue off, unless the limit differs from Tomcat's default and so was chosen.
     */
    public static void disableDefaultStreamQueue(Connector connector) {
        int defaultLimit = new Http2Protocol().getMaxConcurrentStreamExecution();
        for (UpgradeProtocol protocol : connector.findUpgradeProtocols()) {
            if (protocol instanceof Http2Protocol http2 && http2.getMaxConcurrentStreamExecution() == defaultLimit) {
                http2.setMaxConcurrentStreamExecution(
                        (int) Math.min(Integer.MAX_VALUE, http2.getMaxConcurrentStreams()));
            }
        }
    }

    /** Returns the heap that Tomcat allocates for a stream when its first DATA frame arrives: two windows. */
    public long getStreamBufferBytes() {
        return 2L * getProtocol().getInitialWindowSize();
    }

    /**
     * Tomcat resets a stream whose body has not arrived in full, counts that against the client, and closes the
     * connection after a few. This refunds the count, and that of one small DATA frame, since it was the server that
     * did not read.
     */
    public void refundResetOverhead() {
        if (TomcatMember.Feature.HTTP2_RESET_REFUND.isAvailable()) {
            long overhead = RESETS_PER_REJECTED_UPLOAD * (long) (int) HTTP2_RESET_FACTOR.invoke(getProtocol())
                    + getMaxSmallFrameOverhead();
            HTTP2_OVERHEAD_COUNT.getNonNull(handler, AtomicLong.class).addAndGet(-overhead);
        }
    }

    /**
     * While waiting uploads hold the window, a running one can send only small DATA frames, and Tomcat closes the
     * connection after a few. This disables that check, and returns the count for {@link #resumeOverheadCheck}.
     */
    public long suspendOverheadCheck() {
        return HTTP2_OVERHEAD_COUNT.getNonNull(handler, AtomicLong.class).getAndSet(Long.MIN_VALUE / 2);
    }

    public void resumeOverheadCheck(long overheadCount) {
        long allowance = SMALL_FRAMES_IN_FLIGHT * getMaxSmallFrameOverhead();
        HTTP2_OVERHEAD_COUNT.getNonNull(handler, AtomicLong.class).set(overheadCount - allowance);
    }

    /** Grants the connection a flow-control window for each of its streams, in place of one for all. May block. */
    public void widenWindow() {
        long streamWindow = getProtocol().getInitialWindowSize();
        long connectionWindow =
                Math.min(MAX_WINDOW_BYTES, streamWindow * getProtocol().getMaxConcurrentStreams());
        try {
            if (connectionWindow > streamWindow) {
                HTTP2_WINDOW_UPDATE.invoke(handler, null, (int) (connectionWindow - streamWindow), false);
            }
        } catch (UncheckedIOException _) {
            // The connection's reader closes a connection that cannot be written to.
        }
    }

    private long getMaxSmallFrameOverhead() {
        return Math.max(0, getProtocol().getOverheadDataThreshold());
    }

    private Http2Protocol getProtocol() {
        return HTTP2_PROTOCOL.getNonNull(handler, Http2Protocol.class);
    }
}
