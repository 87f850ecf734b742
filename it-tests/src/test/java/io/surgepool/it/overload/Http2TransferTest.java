package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.newHttp2Client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.Waits;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.catalina.core.StandardThreadExecutor;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A large HTTP/2 transfer needs frames read while its own request holds the last thread. No listener, no limits. */
@ServerConfig("no-listener.xml")
class Http2TransferTest extends ApplicationTestBase {
    private static final int FIRST_STOCK_CONNECTOR = 2;

    private CompletableFuture<HttpResponse<String>> transferOnLastThread(int connector, String direction) {
        HttpClient client = newHttp2Client(server.uri(connector, "/shop/hello"));
        block(connector, 1);
        HttpRequest.Builder request = Http.newRequest(server.uri(connector, "/shop/" + direction));
        if (direction.equals("upload")) {
            request.POST(HttpRequest.BodyPublishers.ofByteArray(new byte[TestApplication.LARGE_BODY_BYTES]));
        } else {
            // Past the 16 MB window of the JDK's client.
            request.uri(server.uri(connector, "/shop/download?5"));
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(StandardCharsets.ISO_8859_1));
    }

    private static void assertComplete(HttpResponse<String> response, String direction) {
        assertThat(response.statusCode()).isEqualTo(200);
        if (direction.equals("upload")) {
            assertThat(response.body()).isEqualTo(String.valueOf(TestApplication.LARGE_BODY_BYTES));
        } else {
            assertThat(response.body().length()).isEqualTo(5 * TestApplication.LARGE_BODY_BYTES);
        }
    }

    @ParameterizedTest
    @CsvSource({"0, upload", "0, download", "1, upload", "1, download"})
    void transferCompletesOnSurgepool(int connector, String direction) {
        assertComplete(transferOnLastThread(connector, direction).join(), direction);
        assertThat(application.blockedCount).hasValue(1);
    }

    @ParameterizedTest
    @CsvSource({"0, upload", "0, download", "1, upload", "1, download"})
    void transferStallsOnStockUntilAnotherRequestEnds(int connector, String direction) {
        var stock = server.executor("stock", StandardThreadExecutor.class);
        var transfer = transferOnLastThread(FIRST_STOCK_CONNECTOR + connector, direction);

        Awaitility.await()
                .atMost(Waits.TIMEOUT)
                .during(Duration.ofMillis(300))
                .until(() -> application.requestCount.get() == 3 && stock.getQueueSize() > 0 && !transfer.isDone());

        application.releaseAll();
        assertComplete(transfer.join(), direction);
    }

    @Test
    void fullQueueClosesConnectionWithoutListener() {
        saturatePool();
        setMaxQueueSize(0);

        assertThatThrownBy(() -> get("/shop/hello").readStatus()).isInstanceOf(UncheckedIOException.class);
    }
}
