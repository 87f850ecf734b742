package io.surgepool.tomcat.internal.request;

import io.surgepool.monitor.RejectionReason;
import io.surgepool.tomcat.internal.coyote.Http2Connection;
import io.surgepool.tomcat.internal.coyote.Processors;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.coyote.ActionCode;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.tomcat.util.buf.MessageBytes;
import org.apache.tomcat.util.http.FastHttpDateFormat;
import org.apache.tomcat.util.http.MimeHeaders;
import org.apache.tomcat.util.net.ApplicationBufferHandler;

/** Writes a 503 so that the client can read it whatever it is still sending, and keeps the connection if that is safe. */
final class RejectionResponse {
    private static final String REASON_HEADER = "Surgepool-Rejection";
    private static final int MAX_RETRY_AFTER_SECONDS = 3;
    private static final long MAX_KEEP_ALIVE_BODY_BYTES = 64 * 1024;
    private static final long MAX_DISCARD_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long DISCARD_READ_TIMEOUT_MILLIS = 2000;
    private static final int STATUS_THAT_KEEPS_CONNECTION = 429;

    private RejectionResponse() {}

    // No body: it could wait on an HTTP/2 window that the client never opens.
    static void send(Request request, Response response, RejectionReason reason) throws IOException {
        if (request.getContext() == null) {
            // Tomcat logs a request that maps to no application only if it ends in an error.
            response.sendError(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            response.setSuspended(false);
        }
        response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response.setIntHeader("Retry-After", ThreadLocalRandom.current().nextInt(1, MAX_RETRY_AFTER_SECONDS + 1));
        response.setHeader(REASON_HEADER, reason.getLabel());
        response.setContentLength(0);

        org.apache.coyote.Request coyoteRequest = request.getCoyoteRequest();
        if (canKeepConnection(coyoteRequest, reason)) {
            writeHead(coyoteRequest, (AbstractHttp11Protocol<?>)
                    request.getConnector().getProtocolHandler());
        } else if (Processors.isHttp11(coyoteRequest)) {
            if (!coyoteRequest.hasExpectation() && !coyoteRequest.isFinished()) {
                response.finishResponse();
                discardBody(coyoteRequest);
            }
        } else if (!coyoteRequest.isTrailerFieldsReady()) {
            // The trailers are ready once the whole body has arrived, and then Tomcat sends no reset.
            Optional.ofNullable(Http2Connection.findForUpload(coyoteRequest))
                    .ifPresent(Http2Connection::refundResetOverhead);
        }
    }

    private static boolean canKeepConnection(org.apache.coyote.Request request, RejectionReason reason) {
        long bodyBytes = request.getContentLengthLong();
        return (reason == RejectionReason.QUEUE_FULL || reason == RejectionReason.QUEUE_TIMEOUT)
                && Processors.isKeepAlive(request)
                && request.protocol().equals("HTTP/1.1")
                && !request.getResponse().isCommitted()
                && !request.getResponse().containsHeader("Connection")
                && !request.hasExpectation()
                && (request.isFinished() || (bodyBytes >= 0 && bodyBytes <= MAX_KEEP_ALIVE_BODY_BYTES));
    }

    /** Tomcat closes the connection after any 503 whose head it writes, so this writes the head itself. */
    private static void writeHead(org.apache.coyote.Request request, AbstractHttp11Protocol<?> protocol)
            throws IOException {
        MimeHeaders headers = request.getResponse().getMimeHeaders();
        headers.setValue("Content-Length").setString("0");
        headers.setValue("Date").setString(FastHttpDateFormat.getCurrentDate());
        if (protocol.getServer() != null) {
            headers.setValue("Server").setString(protocol.getServer());
        }
        StringBuilder head = new StringBuilder("HTTP/1.1 503 \r\n");
        for (int index = 0; index < headers.size(); index++) {
            appendText(head, headers.getName(index)).append(": ");
            appendText(head, headers.getValue(index)).append("\r\n");
        }
        byte[] bytes = head.append("\r\n").toString().getBytes(StandardCharsets.ISO_8859_1);
        request.getResponse().setCommitted(true);
        Processors.getSocket(request).write(true, bytes, 0, bytes.length);
    }

    // A valve may have copied a header from the request. As Tomcat does, this replaces control characters.
    private static StringBuilder appendText(StringBuilder head, MessageBytes text) {
        String value = text.toString();
        for (int index = 0; index < value.length(); index++) {
            char character = value.charAt(index);
            head.append(character < ' ' || character == 0x7F ? ' ' : character);
        }
        return head;
    }

    /** Tomcat checks the status once more, after the access log has recorded it. The client never sees this one. */
    static void afterAccessLog(org.apache.coyote.Request request) {
        if (request.getResponse().getStatus() == HttpServletResponse.SC_SERVICE_UNAVAILABLE
                && Processors.isKeepAlive(request)) {
            request.getResponse().setStatus(STATUS_THAT_KEEPS_CONNECTION);
        }
    }

    /** Closing a socket with unread data sends a TCP reset, which a client that is still sending sees first. */
    private static void discardBody(org.apache.coyote.Request request) {
        Processors.getSocket(request).setReadTimeout(DISCARD_READ_TIMEOUT_MILLIS);
        long startNanos = System.nanoTime();
        ApplicationBufferHandler sink = new DiscardingHandler();
        try {
            int readCount = 0;
            while (readCount >= 0 && System.nanoTime() - startNanos < MAX_DISCARD_NANOS) {
                readCount = request.doRead(sink);
            }
        } catch (IOException _) {
            // The client has its response, and is slow or gone.
        }
        request.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
    }

    private static final class DiscardingHandler implements ApplicationBufferHandler {
        private ByteBuffer buffer = ByteBuffer.allocate(0);

        @Override
        public void setByteBuffer(ByteBuffer buffer) {
            this.buffer = buffer;
        }

        @Override
        public ByteBuffer getByteBuffer() {
            return buffer;
        }

        @Override
        public void expand(int size) {}
    }
}
