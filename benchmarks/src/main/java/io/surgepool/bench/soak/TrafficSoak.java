package io.surgepool.bench.soak;

import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.tomcat.SharedExecutor;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.tomcat.websocket.server.WsSci;

/** Users of every protocol on fewer threads than there are users. Each sends unique messages and checks each echo. */
final class TrafficSoak {
    private static final int SERVER_THREADS = 12;
    private static final int CLIENT_THREADS = 4;
    private static final int USERS_PER_PROTOCOL = 4;
    private static final int TIMEOUT_SECONDS = 30;
    private static final String WEB_SOCKET = "WebSocket";

    private final EmbeddedServer server = new EmbeddedServer(
            new SharedExecutor(), Map.of("maxThreads", SERVER_THREADS, "minSpareThreads", 1, "maxIdleTime", "20ms"));
    private final ExecutorService clientThreads = Executors.newFixedThreadPool(CLIENT_THREADS);
    private final ExecutorService userThreads = Executors.newCachedThreadPool();
    private final List<Future<?>> users = new ArrayList<>();
    private final Map<String, LongAdder> responseCounts = new ConcurrentSkipListMap<>();
    private volatile boolean stopped;

    private interface EchoChannel {
        String echo(String message) throws Exception;
    }

    void run(String shape, Report report, Table table, double minutes) throws Exception {
        try (server) {
            server.enableHttp2();
            server.getContext().addServletContainerInitializer(new WsSci(), Set.of(EchoEndpoint.class));
            server.start();
            startUsers();
            ResourceMonitor monitor = new ResourceMonitor(shape, report, SERVER_THREADS + CLIENT_THREADS);
            for (int i = 0; i < ResourceMonitor.SAMPLE_COUNT && users.stream().noneMatch(Future::isDone); i++) {
                Thread.sleep((long) (minutes * 60_000 / ResourceMonitor.SAMPLE_COUNT));
                monitor.recordSample(getResponseCount());
            }
            stopped = true;
            for (Future<?> user : users) {
                user.get();
            }
            requireQuiescent();
            report.addText("Responses checked: " + responseCounts + ".");
            monitor.addResultRow(table, getResponseCount());
        } finally {
            userThreads.shutdownNow();
            clientThreads.shutdownNow();
        }
    }

    private void startUsers() throws Exception {
        HttpClient http1 = createClient(Version.HTTP_1_1);
        HttpClient http2 = createClient(Version.HTTP_2);
        // The JDK's client reaches HTTP/2 in clear text only through an upgrade.
        http2.send(HttpRequest.newBuilder(URI.create(server.getUrl("/hello"))).build(), BodyHandlers.discarding());
        for (int i = 0; i < USERS_PER_PROTOCOL; i++) {
            startUser("HTTP/1.1", 40_000, () -> createHttpChannel(http1, "/echo"));
            startUser("HTTP/1.1 async", 40_000, () -> createHttpChannel(http1, "/async"));
            startUser("HTTP/2", 100_000, () -> createHttpChannel(http2, "/echo"));
            startUser("HTTP/2 async", 100_000, () -> createHttpChannel(http2, "/async"));
            startUser(WEB_SOCKET, 8000, () -> openWebSocketChannel(http1));
        }
    }

    private HttpClient createClient(Version version) {
        return HttpClient.newBuilder().version(version).executor(clientThreads).build();
    }

    private void startUser(String protocol, int maxLength, Callable<EchoChannel> connect) {
        int user = users.size();
        LongAdder responseCount = responseCounts.computeIfAbsent(protocol, key -> new LongAdder());
        users.add(userThreads.submit(() -> {
            EchoChannel channel = connect.call();
            SplittableRandom random = new SplittableRandom(user);
            for (long count = 0; !stopped; count++) {
                String word = user + ":" + count + " ";
                int length = random.nextInt(random.nextInt(20) == 0 ? maxLength : 200);
                String message = word.repeat(Math.max(1, length / word.length()));
                if (!channel.echo(message).equals(message)) {
                    throw new IllegalStateException(protocol + " message " + word + "got a wrong response");
                }
                responseCount.increment();
                // All users pause together each second, so that workers time out and start again.
                Thread.sleep(Math.max(0, 50 - System.currentTimeMillis() % 1000));
            }
            return protocol;
        }));
    }

    private EchoChannel createHttpChannel(HttpClient client, String path) {
        URI uri = URI.create(server.getUrl(path));
        return message -> {
            HttpRequest request = HttpRequest.newBuilder(uri)
                    .POST(BodyPublishers.ofString(message))
                    .build();
            HttpResponse<String> response =
                    client.sendAsync(request, BodyHandlers.ofString()).get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            if (response.statusCode() != 200 || response.version() != client.version()) {
                throw new IllegalStateException(response + " over " + response.version());
            }
            return response.body();
        };
    }

    private EchoChannel openWebSocketChannel(HttpClient client) throws Exception {
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        WebSocket socket = client.newWebSocketBuilder()
                .buildAsync(URI.create(server.getUrl("/socket").replace("http:", "ws:")), new WebSocket.Listener() {
                    private final StringBuilder parts = new StringBuilder();

                    @Override
                    public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
                        parts.append(part);
                        if (last) {
                            received.add(parts.toString());
                            parts.setLength(0);
                        }
                        from.request(1);
                        return CompletableFuture.completedStage(from);
                    }
                })
                .get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        return message -> {
            socket.sendText(message, true).get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            return String.valueOf(received.poll(TIMEOUT_SECONDS, TimeUnit.SECONDS));
        };
    }

    private long getResponseCount() {
        return responseCounts.values().stream().mapToLong(LongAdder::sum).sum();
    }

    private void requireQuiescent() throws InterruptedException {
        long posts = getResponseCount()
                - responseCounts.getOrDefault(WEB_SOCKET, new LongAdder()).sum();
        if (server.getServlet().getEchoCount() != posts) {
            throw new IllegalStateException(
                    posts + " requests were handled " + server.getServlet().getEchoCount() + " times");
        }
        if (!SystemUtilities.waitUntil(
                Duration.ofSeconds(10),
                () -> server.getSurgeExecutor().getSubmittedCount() == 0
                        && server.getSurgeExecutor().getPoolSize() == 1)) {
            throw new IllegalStateException("After the traffic the pool shows "
                    + server.getSurgeExecutor().statistics());
        }
    }
}
