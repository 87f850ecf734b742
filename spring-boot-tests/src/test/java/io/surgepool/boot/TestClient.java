package io.surgepool.boot;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Sends requests to one loopback port. */
record TestClient(int port) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpResponse<String> get(String path) {
        return send(path).join();
    }

    HttpResponse<String> postJson(String path, String json) {
        HttpRequest request = newRequest(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    /** Returns whether a new connection is accepted. */
    boolean isPortOpen() throws IOException {
        try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (SocketException _) {
            return false;
        }
    }

    int getStatus(String path) {
        return get(path).statusCode();
    }

    List<CompletableFuture<HttpResponse<String>>> send(int count, String path) {
        return IntStream.range(0, count).mapToObj(i -> send(path)).toList();
    }

    CompletableFuture<HttpResponse<String>> send(String path) {
        return HTTP.sendAsync(newRequest(path).build(), HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest.Builder newRequest(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(90));
    }
}
