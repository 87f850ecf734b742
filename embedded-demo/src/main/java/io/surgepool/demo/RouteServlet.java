package io.surgepool.demo;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Runs a blocking handler, and responds with the name of its thread. */
final class RouteServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;

    interface Handler {
        void handleRequest() throws InterruptedException;
    }

    private final transient Handler handler;

    RouteServlet(Handler handler) {
        this.handler = handler;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            handler.handleRequest();
        } catch (InterruptedException _) {
            response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            Thread.currentThread().interrupt();
            return;
        }
        response.setContentType("text/plain;charset=UTF-8");
        response.getWriter().println("Served by " + Thread.currentThread().getName());
    }
}
