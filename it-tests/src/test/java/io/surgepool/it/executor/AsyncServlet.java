package io.surgepool.it.executor;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ReadListener;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Starts async processing in the mode that its path names, and responds with the thread that the continuation runs on. */
@WebServlet(urlPatterns = "/async/*", asyncSupported = true)
public final class AsyncServlet extends HttpServlet {
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        AsyncContext async = request.startAsync();
        switch (request.getPathInfo()) {
            case "/start" -> async.start(() -> sendThreadName(async));
            case "/dispatch" -> new Thread(() -> async.dispatch("/thread"), "application").start();
            case "/timeout" -> {
                async.setTimeout(1);
                async.addListener(new TimeoutResponder());
            }
            case "/read" -> request.getInputStream().setReadListener(new ReadResponder(async));
            default -> throw new IllegalArgumentException(request.getPathInfo());
        }
    }

    private static void sendThreadName(AsyncContext async) {
        try {
            async.getResponse().getOutputStream().print(Thread.currentThread().getName());
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
        async.complete();
    }

    private record ReadResponder(AsyncContext async) implements ReadListener {
        @Override
        public void onDataAvailable() throws IOException {
            var in = async.getRequest().getInputStream();
            var buffer = new byte[8192];
            int count = 0;
            while (count >= 0 && in.isReady()) {
                count = in.read(buffer);
            }
        }

        @Override
        public void onAllDataRead() {
            sendThreadName(async);
        }

        @Override
        public void onError(Throwable failure) {
            async.complete();
        }
    }

    private static final class TimeoutResponder implements AsyncListener {
        @Override
        public void onTimeout(AsyncEvent event) {
            sendThreadName(event.getAsyncContext());
        }

        @Override
        public void onComplete(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }
}
