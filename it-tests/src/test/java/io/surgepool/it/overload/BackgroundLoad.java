package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.repeat;
import static io.surgepool.it.support.Waits.waitUntil;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Clients that send requests one after another, each on a new connection, and count the answers. */
final class BackgroundLoad {
    private static final int CLIENT_COUNT = 6;
    private static final int MAX_REQUESTS_PER_CLIENT = 5000;

    private final Map<Integer, Integer> readStatuses = new ConcurrentHashMap<>();
    private final AtomicInteger responses = new AtomicInteger();
    private final List<CompletableFuture<Void>> clients;
    private volatile boolean stopped;

    BackgroundLoad(int port, String... targets) {
        clients = repeat(
                CLIENT_COUNT,
                () -> CompletableFuture.runAsync(() -> send(port, targets), work -> new Thread(work).start()));
    }

    private void send(int port, String... targets) {
        for (int i = 0; i < MAX_REQUESTS_PER_CLIENT && !stopped; i++) {
            try (var connection = new RawHttpConnection(port)) {
                readStatuses.merge(
                        connection
                                .sendRequest("GET " + targets[i % targets.length], "Connection: close")
                                .readStatus(),
                        1,
                        Integer::sum);
                responses.incrementAndGet();
            }
        }
    }

    void awaitResponses(int more) {
        int targetCount = responses.get() + more;
        waitUntil(() -> responses.get() >= targetCount || clients.stream().anyMatch(CompletableFuture::isDone));
    }

    /** Returns the count of each status, and throws if any request went unanswered. */
    Map<Integer, Integer> stop() {
        stopped = true;
        clients.forEach(CompletableFuture::join);
        return readStatuses;
    }
}
