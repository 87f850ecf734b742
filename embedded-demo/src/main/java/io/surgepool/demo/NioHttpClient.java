package io.surgepool.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.surgepool.demo.RequestRecorder.Outcome;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;

/**
 * Clients with a timeout, each with one connection and one request, all run by the thread that calls {@link #processUntil}.
 * The JDK's HTTP client would cost more CPU than the servers, and on a small machine it would measure itself.
 */
final class NioHttpClient implements Closeable {
    static final Duration TIMEOUT = Duration.ofSeconds(1);

    private static final int MAX_RESPONSE_BYTES = 1024;

    private record PendingRequest(
            SocketChannel channel,
            ByteBuffer request,
            ByteBuffer response,
            long dueNanos,
            ObjLongConsumer<Outcome> callback) {

        long getElapsedMillis() {
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - dueNanos);
        }

        boolean isTimedOut() {
            return getElapsedMillis() >= TIMEOUT.toMillis();
        }
    }

    private final Selector selector = Selector.open();
    private final Deque<PendingRequest> pendingRequests = new ArrayDeque<>();

    NioHttpClient() throws IOException {}

    /** Starts a request. Its latency is measured from {@code dueNanos}, even if it is sent later. */
    void sendRequest(URI address, long dueNanos, ObjLongConsumer<Outcome> callback) {
        String request = "GET " + address.getPath() + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
        SocketChannel channel;
        try {
            channel = SocketChannel.open();
        } catch (IOException _) {
            callback.accept(Outcome.FAILED, 0);
            return;
        }
        PendingRequest pending = new PendingRequest(
                channel, US_ASCII.encode(request), ByteBuffer.allocate(MAX_RESPONSE_BYTES), dueNanos, callback);
        pendingRequests.addLast(pending);
        try {
            channel.configureBlocking(false);
            boolean connected = channel.connect(new InetSocketAddress(address.getHost(), address.getPort()));
            channel.register(selector, connected ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, pending);
        } catch (IOException _) {
            completeRequest(pending, Outcome.FAILED);
        }
    }

    /** Performs I/O and timeouts until {@code deadlineNanos}, or until the thread is interrupted. */
    void processUntil(long deadlineNanos) throws IOException {
        selector.selectNow(NioHttpClient::processKey);
        while (deadlineNanos - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            selector.select(
                    NioHttpClient::processKey,
                    Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime())));
        }
        while (!pendingRequests.isEmpty() && pendingRequests.getFirst().isTimedOut()) {
            PendingRequest pending = pendingRequests.removeFirst();
            if (pending.channel.isOpen()) {
                completeRequest(pending, Outcome.TIMED_OUT);
            }
        }
    }

    private static void processKey(SelectionKey key) {
        PendingRequest pending = (PendingRequest) key.attachment();
        try {
            if (!pending.channel.finishConnect()) {
                return;
            }
            if (pending.request.hasRemaining()) {
                pending.channel.write(pending.request);
                key.interestOps(pending.request.hasRemaining() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
            } else if (pending.channel.read(pending.response) < 0 || !pending.response.hasRemaining()) {
                completeRequest(
                        pending,
                        parseOutcome(US_ASCII.decode(pending.response.flip()).toString()));
            }
        } catch (IOException _) {
            completeRequest(pending, Outcome.FAILED);
        }
    }

    private static Outcome parseOutcome(String response) {
        if (response.startsWith("HTTP/1.1 200")) {
            return Outcome.SERVED;
        }
        return response.startsWith("HTTP/1.1 503") ? Outcome.REJECTED : Outcome.FAILED;
    }

    private static void completeRequest(PendingRequest pending, Outcome outcome) {
        pending.callback.accept(pending.isTimedOut() ? Outcome.TIMED_OUT : outcome, pending.getElapsedMillis());
        try {
            pending.channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (PendingRequest pending : pendingRequests) {
            pending.channel.close();
        }
    }
}
