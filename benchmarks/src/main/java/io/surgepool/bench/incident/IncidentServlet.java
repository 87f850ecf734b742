package io.surgepool.bench.incident;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The application. Query parameters give the milliseconds to {@code sleep}, to spend on the {@code cpu}, and to
 * {@code query} a database while holding {@code connections} of its ten. A route ignores the query string, so the
 * client starts and ends an incident without the server knowing. The class is copied into WARs, so it uses no other.
 */
public final class IncidentServlet extends HttpServlet {
    static final int CONNECTION_COUNT = 10;

    private static final long serialVersionUID = 1;

    private final Semaphore connections = new Semaphore(CONNECTION_COUNT, true);
    private final transient CountDownLatch stopped = new CountDownLatch(1);

    /** Ends every present and future sleep. */
    void releaseRequests() {
        stopped.countDown();
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            sleepFor(getParameter(request, "sleep", 0));
            consumeCpu(getParameter(request, "cpu", 0));
            queryDatabase(getParameter(request, "query", 0), getParameter(request, "connections", 1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
        response.getOutputStream().print("ok");
    }

    private static int getParameter(HttpServletRequest request, String name, int defaultValue) {
        String value = request.getParameter(name);
        return value != null ? Integer.parseInt(value) : defaultValue;
    }

    private void sleepFor(int millis) throws InterruptedException {
        var _ = stopped.await(millis, TimeUnit.MILLISECONDS);
    }

    private static void consumeCpu(int millis) {
        if (millis > 0) {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long endNanos = threads.getCurrentThreadCpuTime() + TimeUnit.MILLISECONDS.toNanos(millis);
            while (threads.getCurrentThreadCpuTime() < endNanos) {
                // Reading this clock is a system call, which can also yield the core.
                for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < 100_000; ) {
                    Thread.onSpinWait();
                }
            }
        }
    }

    private void queryDatabase(int millis, int connectionCount) throws InterruptedException {
        if (millis > 0) {
            connections.acquire(connectionCount);
            try {
                sleepFor(millis);
            } finally {
                connections.release(connectionCount);
            }
        }
    }
}
