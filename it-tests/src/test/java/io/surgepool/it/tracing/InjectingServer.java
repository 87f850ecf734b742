package io.surgepool.it.tracing;

import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;

import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.tomcat.inject.ExecutorDirectory;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.ExecutorService;

/** A Tomcat with one thread for requests, whose application passes its injected executor to a handler. */
final class InjectingServer {
    interface Handler {
        String handle(String path, ExecutorService injected) throws Exception;
    }

    private InjectingServer() {}

    static TestServer start(Handler handler) throws Exception {
        TestServer server = TestServer.start(ServerXml.withListener(
                pool("name='web' maxThreads='2'"),
                partition("name='jobs' pool='web' reservedThreads='1'"),
                connector("executor='web'")));
        server.deployServlet("", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
                try {
                    ExecutorService injected = ExecutorDirectory.current().get("jobs");
                    response.getWriter().print(handler.handle(request.getRequestURI(), injected));
                } catch (Exception e) {
                    throw new ServletException(e);
                }
            }
        });
        return server;
    }
}
