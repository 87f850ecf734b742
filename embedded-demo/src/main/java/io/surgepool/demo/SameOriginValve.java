package io.surgepool.demo;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;

/**
 * Rejects requests that another origin makes through the browser. The API requires a custom header, which a
 * cross-origin request cannot carry. Checking the host name prevents DNS rebinding, and the policy prevents framing.
 */
final class SameOriginValve extends ValveBase {
    static final String API_HEADER = "X-Surgepool-Demo";

    private static final Set<String> LOOPBACK_HOSTS = Set.of("127.0.0.1", "localhost");

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        response.setHeader("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
        response.setHeader("Cache-Control", "no-store");
        if (!LOOPBACK_HOSTS.contains(request.getServerName())) {
            response.sendError(HttpServletResponse.SC_FORBIDDEN, "Open the demo as 127.0.0.1 or localhost");
        } else if (request.getServletPath().startsWith("/api/") && request.getHeader(API_HEADER) == null) {
            response.sendError(HttpServletResponse.SC_FORBIDDEN, "The header " + API_HEADER + " is missing");
        } else {
            getNext().invoke(request, response);
        }
    }
}
