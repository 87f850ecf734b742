package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.ServerConfig;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Health probes on the main port are served while everything else is shed. */
@ServerConfig("overload.xml")
class NeverShedTest extends ApplicationTestBase {
    @BeforeEach
    void rejectOtherRequests() {
        saturatePool();
        setMaxQueueWait(20);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
            /shop/health 200
            /shop/health?verbose 200
            /shop/health;jsessionid=1 200
            /shop/%68ealth 200
            /shop//./orders/../health 200
            /shop/probes 200
            /shop/probes/ready/db 200
            /shop/health/ 503
            /shop/healthy 503
            /shop/HEALTH 503
            /shop/probes-admin 503
            /shop/probes/../orders 503
            /shop/probes/..;x/orders 503
            /shop/probes/%2e%2e/orders 503
            /shop/probes/%2f../orders 503
            /shop/orders;/shop/health 503
            /shop/orders?/shop/health 503
            """)
    void patternsMatchTheNormalisedPath(String target, int status) {
        assertThat(get(target).readStatus()).isEqualTo(status);
        assertThat(application.requestCount).hasValue(status == 200 ? 3 : 2);
    }

    @Test
    void probesAboveConcurrencyBoundWait() {
        assertThat(get("/shop/probes/work?0").readResponse().body()).startsWith(OVERFLOW_THREAD_PREFIX);

        assertThat(readStatuses(clients.sendGets(16, server.port(HTTP), "/shop/probes/work?40")))
                .containsOnly(200);
    }

    @Test
    void probeIsAnsweredOnDefaultLimits() {
        setMaxQueueWait(-1);
        clients.sendGets(20, server.port(HTTP), "/shop/hello");
        waitUntilWaiting(20);

        assertThat(get("/shop/health").readStatus()).isEqualTo(200);
        assertThat(getRequests().waiting()).isEqualTo(20);
    }

    @Test
    void hangingPatternIsBoundedAndBlocksNoOtherProbe() {
        List<RawHttpConnection> hanging = clients.sendGets(60, server.port(HTTP), "/shop/hang");
        waitUntil(() -> application.blockedCount.get() == 2 + 8 && getRequests().waiting() == 52);

        assertThat(get("/shop/hello").readStatus()).isEqualTo(503);
        assertThat(get("/shop/health").readStatus()).isEqualTo(200);
        assertThat(application.blockedCount).hasValue(2 + 8);

        application.releaseAll();
        assertThat(readStatuses(hanging)).containsOnly(200);
    }
}
