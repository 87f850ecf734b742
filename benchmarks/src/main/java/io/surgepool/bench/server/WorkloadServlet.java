package io.surgepool.bench.server;

import io.surgepool.bench.Workloads;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.infra.Blackhole;

/** The application. A GET's path says what it does, and its query for how many microseconds. A POST is echoed. */
public final class WorkloadServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final int REQUESTS_PER_COMPUTATION = 1000;
    private static final byte[] HELLO_BYTES = "Hello, world\n".getBytes(StandardCharsets.US_ASCII);

    private final transient CountDownLatch hangLatch = new CountDownLatch(1);
    private final LongAdder echoCount = new LongAdder();

    WorkloadServlet() {}

    public void releaseHungRequests() {
        hangLatch.countDown();
    }

    /** Returns how many POSTs have been answered. */
    public long getEchoCount() {
        return echoCount.sum();
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        switch (request.getPathInfo()) {
            case "/block" -> Workloads.blockFor(Long.parseLong(request.getQueryString()));
            case "/compute" -> compute(request);
            case "/mixed" -> {
                if (ThreadLocalRandom.current().nextInt(REQUESTS_PER_COMPUTATION) == 0) {
                    compute(request);
                }
            }
            case "/hang" -> Workloads.awaitRelease(hangLatch);
            default -> {}
        }
        writeBody(response, HELLO_BYTES);
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getPathInfo().equals("/async") && request.getDispatcherType() == DispatcherType.REQUEST) {
            AsyncContext async = request.startAsync();
            async.start(async::dispatch);
        } else {
            echoCount.increment();
            writeBody(response, request.getInputStream().readAllBytes());
        }
    }

    private static void compute(HttpServletRequest request) {
        Blackhole.consumeCPU(Workloads.convertToTokens(Long.parseLong(request.getQueryString())));
    }

    private static void writeBody(HttpServletResponse response, byte[] body) throws IOException {
        response.setContentType("text/plain");
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
