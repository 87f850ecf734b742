package io.surgepool.it.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Opens the connections of one test, and closes them after it. */
final class TestClients implements AfterEachCallback {
    private final List<RawHttpConnection> connections = new ArrayList<>();

    static <T> List<T> repeat(int count, Supplier<T> each) {
        return Stream.generate(each).limit(count).toList();
    }

    static List<Integer> readStatuses(List<RawHttpConnection> connections) {
        return connections.stream().map(RawHttpConnection::readStatus).toList();
    }

    static List<Integer> joinStatuses(List<CompletableFuture<HttpResponse<String>>> streams) {
        return streams.stream().map(stream -> stream.join().statusCode()).toList();
    }

    static long countThreads(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix))
                .count();
    }

    /** A client whose one connection already speaks HTTP/2. */
    static HttpClient newHttp2Client(URI warmUp) {
        HttpClient client = Http.newClient(HttpClient.Version.HTTP_2);
        assertThat(Http.getAsync(client, warmUp).join().version()).isEqualTo(HttpClient.Version.HTTP_2);
        return client;
    }

    static WebSocket openWebSocket(int port, BlockingQueue<String> received) {
        var listener = new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                received.add(text.toString());
                socket.request(1);
                return null;
            }
        };
        return Http.newClient(HttpClient.Version.HTTP_1_1)
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + port + "/shop/echo"), listener)
                .join();
    }

    RawHttpConnection connect(int port) {
        return register(new RawHttpConnection(port));
    }

    /** A connection that takes in very little before the server's writes block. */
    RawHttpConnection connectWithSmallBuffer(int port) {
        return register(new RawHttpConnection(port, 1024));
    }

    List<RawHttpConnection> sendGets(int count, int port, String target) {
        return repeat(count, () -> connect(port).get(target));
    }

    private RawHttpConnection register(RawHttpConnection connection) {
        connections.add(connection);
        return connection;
    }

    void closeAll() {
        connections.forEach(RawHttpConnection::close);
        connections.clear();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeAll();
    }
}
