package io.surgepool.it.support;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;

/** Helpers for the JDK's HTTP client, which retries a GET, but not a POST, if the connection closes unanswered. */
public final class Http {
    private static final HttpClient SHARED = newClient(HttpClient.Version.HTTP_1_1);

    private Http() {}

    /** A client with connections of its own, which trusts {@link Tls}. */
    public static HttpClient newClient(HttpClient.Version version) {
        return HttpClient.newBuilder()
                .version(version)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(Tls.context())
                .build();
    }

    public static HttpRequest.Builder newRequest(URI uri) {
        return HttpRequest.newBuilder(uri).timeout(Waits.TIMEOUT);
    }

    /** Over HTTP/1.1. */
    public static HttpResponse<String> get(URI uri) {
        return getAsync(uri).join();
    }

    public static CompletableFuture<HttpResponse<String>> getAsync(URI uri) {
        return getAsync(SHARED, uri);
    }

    public static CompletableFuture<HttpResponse<String>> getAsync(HttpClient client, URI uri) {
        return client.sendAsync(newRequest(uri).build(), HttpResponse.BodyHandlers.ofString());
    }
}
