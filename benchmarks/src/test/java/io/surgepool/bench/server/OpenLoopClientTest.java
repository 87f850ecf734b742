package io.surgepool.bench.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.catalina.core.StandardThreadExecutor;
import org.junit.jupiter.api.Test;

class OpenLoopClientTest {
    @Test
    void retriesOnlyRequestsThatAreNotServed() throws Exception {
        try (EmbeddedServer server = new EmbeddedServer(new StandardThreadExecutor(), Map.of())) {
            server.start();
            int port = server.getConnector().getLocalPort();
            RequestLog served = OpenLoopClient.sendRequests(
                    port, Arrival.createEvenlySpaced("/hello", 0, 0.1, 50), Duration.ofSeconds(30), 2);
            assertThat(served.results()).hasSize(5).allMatch(RequestResult::isServed);

            RequestLog hung =
                    OpenLoopClient.sendRequests(port, List.of(new Arrival(0, "/hang")), Duration.ofMillis(20), 2);
            assertThat(hung.results()).extracting(RequestResult::retryCount).containsExactly(0, 1, 2);
            assertThat(hung.results()).extracting(RequestResult::status).containsOnly(RequestResult.NO_RESPONSE);
        }
    }

    @Test
    void responseIsCompleteAtTheEndOfItsBody() {
        String sized = "HTTP/1.1 503 \r\nContent-Length: 2\r\nConnection: close\r\n\r\no";
        assertThat(ResponseHead.parseIfComplete(sized)).isNull();
        assertThat(ResponseHead.parseIfComplete(sized + "k")).isEqualTo(new ResponseHead(503, false));

        String chunked = "HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n";
        assertThat(ResponseHead.parseIfComplete(chunked)).isNull();
        assertThat(ResponseHead.parseIfComplete(chunked + "0\r\n\r\n")).isEqualTo(new ResponseHead(200, true));
    }
}
