package io.surgepool.it.executor;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.ArquillianTomcat;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Waits;
import io.surgepool.it.support.Wars;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that continues a request comes back to the pool. Connector 0 is NIO, and connector 1 is NIO2. */
@ArquillianTest
@ServerConfig("/one-pool.xml")
class AsyncAndWebSocketTest {
    private static final HttpClient CLIENT = Http.newClient(HttpClient.Version.HTTP_1_1);

    @Deployment(testable = false)
    static WebArchive war() {
        return Wars.of("ROOT.war", ThreadServlet.class, AsyncServlet.class, EchoEndpoint.class);
    }

    @ParameterizedTest
    @CsvSource({"0, start", "0, dispatch", "0, timeout", "1, start", "1, dispatch", "1, timeout"})
    void anAsyncContinuationRunsOnThePool(int connector, String mode) {
        var response = Http.get(ArquillianTomcat.server().uri(connector, "/async/" + mode));

        assertThat(response.body()).startsWith("web-");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void nonBlockingReadsRunOnThePool(int connector) throws Exception {
        HttpRequest upload = Http.newRequest(ArquillianTomcat.server().uri(connector, "/async/read"))
                .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[1 << 20]))
                .build();

        assertThat(CLIENT.send(upload, HttpResponse.BodyHandlers.ofString()).body())
                .startsWith("web-");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void webSocketMessagesArriveOnThePoolInOrder(int connector) throws Exception {
        var collector = new MessageCollector();
        URI uri = URI.create("ws://127.0.0.1:" + ArquillianTomcat.server().port(connector) + "/echo");
        WebSocket socket =
                CLIENT.newWebSocketBuilder().buildAsync(uri, collector).join();

        for (int i = 0; i < 50; i++) {
            socket.sendText("message " + i, true).join();
        }

        for (int i = 0; i < 50; i++) {
            assertThat(collector.messages.poll(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS))
                    .matches("web-\\d+ message " + i);
        }
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
    }

    private static final class MessageCollector implements WebSocket.Listener {
        final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
        private final StringBuilder parts = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
            parts.append(part);
            if (last) {
                messages.add(parts.toString());
                parts.setLength(0);
            }
            socket.request(1);
            return null;
        }
    }
}
