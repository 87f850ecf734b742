package io.surgepool.bench.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends requests to a loopback port on a schedule, whatever the server does, from the calling thread alone. A request
 * takes an idle connection or opens one, and closes it at the timeout.
 */
public final class OpenLoopClient {
    private static final int MAX_SENDS_PER_POLL = 8;

    private final InetSocketAddress address;
    private final double timeoutSeconds;
    private final int maxRetryCount;
    private final Selector selector = Selector.open();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
    private final Queue<Attempt> scheduled =
            new PriorityQueue<>(Comparator.comparingDouble(attempt -> attempt.arrival.seconds()));
    /** Oldest first. */
    private final SequencedMap<SelectionKey, Attempt> outstanding = new LinkedHashMap<>();

    private final SequencedSet<SelectionKey> idleConnections = new LinkedHashSet<>();
    private final List<RequestResult> results = new ArrayList<>();
    private long startNanos;

    private static final class Attempt {
        final Arrival arrival;
        final int retryCount;
        double sendLagMillis;
        boolean written;
        String received = "";

        Attempt(Arrival arrival, int retryCount) {
            this.arrival = arrival;
            this.retryCount = retryCount;
        }
    }

    private OpenLoopClient(int port, Duration timeout, int maxRetryCount) throws IOException {
        this.address = new InetSocketAddress(InetAddress.ofLiteral(EmbeddedServer.HOST), port);
        this.timeoutSeconds = timeout.toMillis() / 1e3;
        this.maxRetryCount = maxRetryCount;
    }

    public static RequestLog sendRequests(int port, Collection<Arrival> arrivals, Duration timeout) throws IOException {
        return sendRequests(port, arrivals, timeout, 0);
    }

    /** Returns when every attempt has ended. One that is not served is retried at once, {@code maxRetryCount} times. */
    public static RequestLog sendRequests(int port, Collection<Arrival> arrivals, Duration timeout, int maxRetryCount)
            throws IOException {
        OpenLoopClient client = new OpenLoopClient(port, timeout, maxRetryCount);
        arrivals.forEach(arrival -> client.scheduled.add(new Attempt(arrival, 0)));
        try {
            client.runEventLoop();
            return new RequestLog(client.results);
        } finally {
            for (SelectionKey key : client.selector.keys()) {
                key.channel().close();
            }
            client.selector.close();
        }
    }

    private void runEventLoop() throws IOException {
        startNanos = System.nanoTime();
        while (!scheduled.isEmpty() || !outstanding.isEmpty()) {
            // A client that is behind schedule must still read responses, or no connection becomes idle.
            for (int count = 0; count < MAX_SENDS_PER_POLL && isAttemptDue(); count++) {
                startAttempt(scheduled.remove());
            }
            if (outstanding.isEmpty() || isAttemptDue()) {
                selector.selectNow();
            } else {
                selector.select(1);
            }
            for (SelectionKey key : selector.selectedKeys()) {
                processConnection(key);
            }
            selector.selectedKeys().clear();
            expireAttempts();
            if (outstanding.isEmpty() && !scheduled.isEmpty()) {
                LockSupport.parkNanos((long) ((scheduled.element().arrival.seconds() - getElapsedSeconds()) * 1e9));
            }
        }
    }

    private boolean isAttemptDue() {
        return !scheduled.isEmpty() && scheduled.element().arrival.seconds() <= getElapsedSeconds();
    }

    private void startAttempt(Attempt attempt) throws IOException {
        attempt.sendLagMillis = (getElapsedSeconds() - attempt.arrival.seconds()) * 1e3;
        SelectionKey key = idleConnections.isEmpty()
                ? SocketChannel.open().configureBlocking(false).register(selector, SelectionKey.OP_CONNECT)
                : idleConnections.removeLast();
        outstanding.put(key, attempt);
        processConnection(key);
    }

    /** Takes the next step: connect, write or read. */
    private void processConnection(SelectionKey key) throws IOException {
        SocketChannel channel = (SocketChannel) key.channel();
        Attempt attempt = outstanding.get(key);
        if (attempt == null) {
            // An idle connection becomes readable when the server closes it.
            idleConnections.remove(key);
            channel.close();
            return;
        }
        try {
            if (attempt.written) {
                readResponse(key, channel, attempt);
            } else if (channel.isConnected()
                    || (!channel.isConnectionPending() && channel.connect(address))
                    || channel.finishConnect()) {
                String request = "GET " + attempt.arrival.uri() + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
                channel.write(ByteBuffer.wrap(request.getBytes(StandardCharsets.US_ASCII)));
                attempt.written = true;
                key.interestOps(SelectionKey.OP_READ);
            }
        } catch (IOException _) {
            endAttempt(key, RequestResult.NO_RESPONSE, false);
        }
    }

    private void readResponse(SelectionKey key, SocketChannel channel, Attempt attempt) throws IOException {
        if (channel.read(buffer.clear()) < 0) {
            endAttempt(key, RequestResult.NO_RESPONSE, false);
            return;
        }
        attempt.received += StandardCharsets.ISO_8859_1.decode(buffer.flip());
        ResponseHead head = ResponseHead.parseIfComplete(attempt.received);
        if (head != null) {
            endAttempt(key, head.status(), head.keepAlive());
        }
    }

    private void expireAttempts() throws IOException {
        while (!outstanding.isEmpty()
                && getElapsedSeconds()
                                - outstanding.firstEntry().getValue().arrival.seconds()
                        > timeoutSeconds) {
            endAttempt(outstanding.firstEntry().getKey(), RequestResult.NO_RESPONSE, false);
        }
    }

    private void endAttempt(SelectionKey key, int status, boolean keepAlive) throws IOException {
        Attempt attempt = outstanding.remove(key);
        if (attempt != null) {
            double nowSeconds = getElapsedSeconds();
            double latencySeconds = nowSeconds - attempt.arrival.seconds();
            RequestResult result = new RequestResult(
                    attempt.arrival,
                    attempt.sendLagMillis,
                    latencySeconds * 1e3,
                    latencySeconds > timeoutSeconds ? RequestResult.NO_RESPONSE : status,
                    attempt.retryCount);
            results.add(result);
            if (!result.isServed() && attempt.retryCount < maxRetryCount) {
                scheduled.add(new Attempt(new Arrival(nowSeconds, attempt.arrival.uri()), attempt.retryCount + 1));
            }
        }
        if (keepAlive) {
            idleConnections.addLast(key);
        } else {
            key.channel().close();
        }
    }

    private double getElapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
