package io.surgepool.it.executor;

import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.TestServer;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** Responds with its thread's name. Requests for {@code /block} first wait until it is closed. */
final class BlockingServlet extends HttpServlet implements AutoCloseable {
    private final List<Thread> blocked = new CopyOnWriteArrayList<>();
    private final CountDownLatch release = new CountDownLatch(1);

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        if (request.getRequestURI().endsWith("/block")) {
            blocked.add(Thread.currentThread());
            try {
                release.await();
            } catch (InterruptedException e) {
                throw new ServletException(e);
            }
        }
        response.getWriter().print(Thread.currentThread().getName());
    }

    /** Sends requests that will block, without waiting for them. */
    static List<CompletableFuture<HttpResponse<String>>> send(int count, TestServer server, int connector) {
        return Stream.generate(() -> Http.getAsync(server.uri(connector, "/block")))
                .limit(count)
                .toList();
    }

    List<Thread> waitUntilBlocked(int count) {
        waitUntilAsserted(() -> assertThat(blocked).hasSize(count));
        return List.copyOf(blocked);
    }

    void release() {
        release.countDown();
    }

    @Override
    public void close() {
        release();
    }
}
