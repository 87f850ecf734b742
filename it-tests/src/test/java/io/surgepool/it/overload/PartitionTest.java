package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.newHttp2Client;
import static io.surgepool.it.overload.TestClients.readStatuses;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.tomcat.Partition;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Ten threads serve two connectors, and two of them are reserved for the second. */
@ServerConfig("partitions.xml")
class PartitionTest extends ApplicationTestBase {
    private static final int ADMIN = 1;

    private SurgeExecutor getAdminPartition() {
        return server.executor("admin", Partition.class).surgeExecutor().orElseThrow();
    }

    @Test
    void hungConnectorLeavesReserveFree() {
        List<RawHttpConnection> blocked = clients.sendGets(50, server.port(HTTP), "/shop/block");
        waitUntil(() -> application.blockedCount.get() == 8 && getPool().getQueueSize() == 42);

        assertThat(connect(ADMIN).get("/shop/hello").readResponse().body()).startsWith("web-");
        assertThat(Http.getAsync(newHttp2Client(server.uri(ADMIN, "/shop/hello")), server.uri(ADMIN, "/shop/hello"))
                        .join()
                        .body())
                .startsWith("web-");

        assertThat(application.blockedCount).hasValue(8);
        application.releaseAll();
        assertThat(readStatuses(blocked)).containsOnly(200);
    }

    @Test
    void partitionBorrowsUpToItsLimitAndRejectsIndependently() {
        block(ADMIN, 6);
        Partition admin = server.executor("admin", Partition.class);
        admin.update(settings -> settings.with(Setting.MAX_QUEUE_SIZE, 0));
        try {
            assertThat(connect(ADMIN).get("/shop/hello").readStatus()).isEqualTo(503);
            assertThat(get("/shop/hello").readStatus()).isEqualTo(200);
        } finally {
            admin.update(settings -> settings.with(Setting.MAX_QUEUE_SIZE, Setting.UNBOUNDED));
        }
    }

    @Test
    void freedThreadGoesToPartitionThatBorrowsLess() {
        clients.sendGets(30, server.port(HTTP), "/shop/block");
        waitUntil(() -> application.blockedCount.get() == 8 && getPool().getQueueSize() == 22);
        block(ADMIN, 2);
        clients.sendGets(10, server.port(ADMIN), "/shop/block");
        waitUntil(() -> getAdminPartition().getQueueSize() == 10);

        // The eight that came first end, although their connector's queue is longer and older.
        for (int released = 1; released <= 8; released++) {
            int expectedCount = 10 + released;
            application.release(1);
            waitUntil(() -> application.requestCount.get() == expectedCount && application.blockedCount.get() == 10);
        }

        assertThat(getAdminPartition().getActiveCount()).isEqualTo(6);
    }

    @Test
    void startLogsPoolOfEachConnector() {
        assertThat(server.log().findLines(" runs on "))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("INFO Connector").endsWith("Surgepool Executor \"web\""),
                        line -> assertThat(line).startsWith("INFO Connector").endsWith("Surgepool Executor \"admin\""),
                        line -> assertThat(line).startsWith("WARNING Connector").contains("private pool", "misspelt"));
    }

    @Test
    void routeLimitCapsOneApplication() throws IOException {
        server.deploy(createWar("reports.war"));
        TestApplication reports = getApplication(server, "/reports");
        web.update(settings -> settings.with("routeLimits", " /reports/* = 3 "));
        try {
            List<RawHttpConnection> connections = clients.sendGets(20, server.port(HTTP), "/reports/block");
            waitUntil(() -> reports.blockedCount.get() == 3 && getRequests().waiting() == 17);
            assertThat(get("/shop/hello").readStatus()).isEqualTo(200);

            web.update(settings -> settings.with("routeLimits", "/reports/*=5"));
            waitUntil(() -> reports.blockedCount.get() == 5 && getRequests().waiting() == 15);

            reports.releaseAll();
            assertThat(readStatuses(connections)).containsOnly(200);
        } finally {
            reports.releaseAll();
            server.undeploy("/reports");
        }
    }
}
