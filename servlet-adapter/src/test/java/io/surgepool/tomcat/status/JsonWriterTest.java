package io.surgepool.tomcat.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.monitor.RouteStatistics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonWriterTest {
    @Test
    void escapesQuotesMarkupAndControlCharacters() {
        assertThat(JsonWriter.write("é\"\\<\n$1")).isEqualTo("\"é\\u0022\\u005c\\u003c\\u000a$1\"");
    }

    @Test
    void sumsRoutesWithTheSameLabel() {
        var route = new RouteStatistics(
                "/",
                "GET",
                "/{name}",
                1,
                2,
                9,
                RouteStatistics.LimitSource.ADAPTIVE,
                Duration.ofNanos(1_500_000),
                3,
                Map.of(RejectionReason.QUEUE_FULL, 4L));
        var requests = new RequestStatistics(2, 4, Duration.ZERO, Duration.ZERO, 6, Map.of(), List.of(route, route));

        assertThat(JsonWriter.write(requests)).endsWith("""
                "routes":[{"application":"/","method":"GET","template":"/{name}","running":2,"waiting":4,"limit":9,\
                "limitSource":"adaptive","oldestRunningMillis":1.5,"completed":6,"rejected":{"queue-full":8}}]}""");
    }
}
