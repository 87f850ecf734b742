package io.surgepool.bench.server;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the client needs from one of Tomcat's HTTP/1.1 responses. */
record ResponseHead(int status, boolean keepAlive) {
    private static final String CONTENT_LENGTH = "\r\ncontent-length:";

    /** Returns null until {@code received} is a whole response, or the head of one that ends with the connection. */
    static @Nullable ResponseHead parseIfComplete(String received) {
        int bodyStart = received.indexOf("\r\n\r\n") + 4;
        if (bodyStart < 4) {
            return null;
        }
        String head = received.substring(0, bodyStart).toLowerCase(Locale.ROOT);
        boolean keepAlive = !head.contains("\r\nconnection: close");
        int header = head.indexOf(CONTENT_LENGTH);
        boolean complete;
        if (header >= 0) {
            int valueStart = header + CONTENT_LENGTH.length();
            String length = head.substring(valueStart, head.indexOf('\r', valueStart));
            complete = received.length() - bodyStart >= Integer.parseInt(length.strip());
        } else {
            complete = !head.contains("\r\ntransfer-encoding: chunked") || received.endsWith("\r\n0\r\n\r\n");
        }
        return complete
                ? new ResponseHead(Integer.parseInt(head, "HTTP/1.1 ".length(), "HTTP/1.1 200".length(), 10), keepAlive)
                : null;
    }
}
