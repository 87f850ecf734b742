package io.surgepool.it.executor;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Leaves an object of its own application in a thread-local. A barrier of four requests makes four threads store one. */
@WebServlet("/leak")
public final class LeakingServlet extends HttpServlet {
    private static final ThreadLocal<Object> LEAK = new ThreadLocal<>();
    private final CyclicBarrier barrier = new CyclicBarrier(4);

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
        LEAK.set(this);
        try {
            barrier.await(1, TimeUnit.MINUTES);
        } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
            throw new ServletException(e);
        }
    }
}
