package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.ServerConfig;
import org.junit.jupiter.api.Test;

/** An overload leaves two lines in the log, and nothing else behind. */
@ServerConfig("overload.xml")
class OverloadLogTest extends ApplicationTestBase {
    @Test
    void overloadIsLoggedAtItsStartAndEnd() {
        assertThat(get("/shop/hello").readStatus()).isEqualTo(200);
        saturatePool();
        setMaxQueueWait(20);

        assertThat(readStatuses(clients.sendGets(300, server.port(HTTP), "/shop/hello")))
                .containsOnly(503);
        application.releaseAll();
        setMaxQueueWait(60_000);
        clients.closeAll();

        waitUntil(() -> !server.log().findLines("no longer overloaded").isEmpty());
        assertThat(server.log().findLines("overloaded"))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("WARNING Surgepool pool \"web\" is overloaded"),
                        line -> assertThat(line).startsWith("INFO").contains("300 "));
        waitUntil(() -> countOpenConnections(server, HTTP) == 0);
        assertThat(get("/shop/hello").readResponse().body()).startsWith("web-");
    }
}
