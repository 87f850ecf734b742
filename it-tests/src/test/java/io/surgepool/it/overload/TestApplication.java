package io.surgepool.it.overload;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.OnMessage;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.ObjectName;

/** The application of these tests. Some of its paths block until a test releases them. */
public final class TestApplication extends HttpServlet {
    static final int LARGE_BODY_BYTES = 4 << 20;
    private static final int CHUNK_BYTES = 1 << 15;
    private static final byte[] ZEROS = new byte[LARGE_BODY_BYTES];

    final AtomicInteger requestCount = new AtomicInteger();
    final AtomicInteger blockedCount = new AtomicInteger();
    final transient BlockingQueue<AsyncContext> asyncContexts = new LinkedBlockingQueue<>();
    final transient Queue<String> queryStrings = new ConcurrentLinkedQueue<>();
    private volatile Semaphore gate = new Semaphore(0, true);

    @ServerEndpoint("/echo")
    public static final class Echo {
        @OnMessage
        public String echo(String message) {
            return message;
        }
    }

    @Override
    public void init() throws ServletException {
        try {
            if (getServletContext().getAttribute(ServerContainer.class.getName()) instanceof ServerContainer sockets) {
                sockets.addEndpoint(Echo.class);
            }
        } catch (DeploymentException e) {
            throw new ServletException(e);
        }
    }

    void release(int requests) {
        gate.release(requests);
    }

    void releaseAll() {
        gate.release(1_000_000);
    }

    void reset() {
        gate = new Semaphore(0, true);
        requestCount.set(0);
        queryStrings.clear();
    }

    void block() {
        blockedCount.incrementAndGet();
        try {
            gate.acquire();
        } catch (InterruptedException e) {
            throw new IllegalStateException("Interrupted", e);
        } finally {
            blockedCount.decrementAndGet();
        }
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        requestCount.incrementAndGet();
        String path = request.getPathInfo() == null ? request.getServletPath() : request.getPathInfo();
        switch (path) {
            case "/block", "/hang" -> block();
            case "/work", "/probes/work" -> sleepMillis(Long.parseLong(request.getQueryString()));
            case "/probes/load" ->
                response.setHeader("Load", blockedCount + " blocked, " + readQueueSize() + " queued");
            case "/probes/release" -> releaseAll();
            case "/record" -> queryStrings.add(request.getQueryString());
            case "/session" -> request.getSession().setAttribute("cart", "full");
            case "/compute" -> compute(Long.parseLong(request.getQueryString()));
            case "/error" -> throw new StackOverflowError("From a test");
            case "/upload" -> {
                response.getWriter().print(request.getInputStream().transferTo(OutputStream.nullOutputStream()));
                return;
            }
            case "/download" -> {
                String repeatCount = request.getQueryString();
                for (int left = repeatCount == null ? 1 : Integer.parseInt(repeatCount); left > 0; left--) {
                    response.getOutputStream().write(ZEROS);
                }
                return;
            }
            case "/async" -> {
                AsyncContext context = request.startAsync();
                context.setTimeout(0);
                asyncContexts.add(context);
                return;
            }
            case "/non-blocking" -> {
                new NonBlockingEcho(request.startAsync()).begin();
                return;
            }
            default -> {}
        }
        response.setHeader("Queue-Wait", String.valueOf(request.getAttribute("io.surgepool.queueWaitMillis")));
        response.getWriter().print(Thread.currentThread().getName());
    }

    private static void compute(long millis) {
        long startNanos = System.nanoTime();
        while (System.nanoTime() - startNanos < TimeUnit.MILLISECONDS.toNanos(millis)) {
            Thread.onSpinWait();
        }
    }

    private static Object readQueueSize() {
        try {
            var pool = new ObjectName("Catalina:type=Executor,name=web");
            return ManagementFactory.getPlatformMBeanServer().getAttribute(pool, "queueSize");
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void sleepMillis(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException("Interrupted", e);
        }
    }

    /** Reads the body and then writes as many bytes, without blocking. */
    private static final class NonBlockingEcho implements ReadListener, WriteListener {
        private final AsyncContext context;
        private final ServletInputStream in;
        private final ServletOutputStream out;
        private final byte[] buffer = new byte[CHUNK_BYTES];
        private int remainingBytes;

        NonBlockingEcho(AsyncContext context) throws IOException {
            this.context = context;
            in = context.getRequest().getInputStream();
            out = context.getResponse().getOutputStream();
        }

        void begin() {
            context.setTimeout(0);
            in.setReadListener(this);
        }

        @Override
        public void onDataAvailable() throws IOException {
            while (!in.isFinished() && in.isReady()) {
                remainingBytes += Math.max(0, in.read(buffer));
            }
        }

        @Override
        public void onAllDataRead() {
            context.getResponse().setContentLength(remainingBytes);
            out.setWriteListener(this);
        }

        @Override
        public void onWritePossible() throws IOException {
            while (out.isReady()) {
                if (remainingBytes == 0) {
                    context.complete();
                    return;
                }
                int length = Math.min(remainingBytes, CHUNK_BYTES);
                remainingBytes -= length;
                out.write(buffer, 0, length);
            }
        }

        @Override
        public void onError(Throwable failure) {
            context.complete();
        }
    }
}
