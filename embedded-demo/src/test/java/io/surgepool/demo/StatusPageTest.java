package io.surgepool.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import io.surgepool.config.Setting;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatusPageTest {
    private static TestApplication application;

    @BeforeAll
    static void startServer(@TempDir Path baseDirectory) throws Exception {
        application = new TestApplication(baseDirectory);
    }

    @AfterEach
    void resetPool() {
        application.quoteClient.setHung(false);
        application.pool.set(Setting.MAX_QUEUE_WAIT, Setting.OFF);
        TestHttpClient.awaitCondition().until(() -> application.pool.getSubmittedCount() == 0);
    }

    @AfterAll
    static void stopServer() throws Exception {
        application.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/shop/status", "/shop/status/", "/shop/exact"})
    void pageIsOneDocumentUnderAnyMapping(String path) {
        HttpResponse<String> page = TestHttpClient.get(application.getAdminUri(path));

        assertThat(page.body()).contains("uPlot", "pollServer(").doesNotContain("<script src", "rel=\"stylesheet");
        assertThat(page.headers().firstValue("Cache-Control")).hasValue("no-store");
        assertThat(page.headers().firstValue("X-Content-Type-Options")).hasValue("nosniff");
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'", "script-src 'sha256-", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(TestHttpClient.get(application.getAdminUri(path + "?view=json"))
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    void reportsRoutesWithTheirRequestsAndRejections() {
        application.saturatePool();
        application.pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(50));

        TestHttpClient.awaitCondition().untilAsserted(() -> {
            JsonObject pool = getFirstPool(TestHttpClient.get(application.getAdminUri("/shop/status?view=json")));
            JsonObject route =
                    getFirstElement(pool.getAsJsonObject("statistics").getAsJsonObject("requests"), "routes");
            assertThat(route.toString())
                    .contains(
                            "\"application\":\"/shop\",\"method\":\"POST\",\"template\":\"/quotes\",\"running\":3,\"waiting\":0");
            assertThat(route.get("limitSource").getAsString()).isIn("none", "isolation");
            assertThat(route.get("oldestRunningMillis").getAsDouble()).isPositive();
            assertThat(route.getAsJsonObject("rejected").get("queue-timeout").getAsInt())
                    .isGreaterThanOrEqualTo(2);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "/shop/closed,                        ,                 403",
        "/shop/closed?view=json,              ,                 403",
        "/shop/closed?view=threads,           ,                 403",
        "/shop/bad-value,                     ,                 500",
        "/shop/bad-name,                      ,                 500",
        "/basic/status,                     ,                 401",
        "/basic/status?view=json,           unknown,         401",
        "/basic/status?view=json,           clerk,            403",
        "/basic/status?view=json,           surgepool-status, 200",
        "/basic/other-roles?view=json,      clerk,            200",
        "/basic/other-roles?view=json,      surgepool-status, 403",
        "/shop/status/elsewhere,              ,                 404",
        "/shop/status?view=../Surgepool.class,,                 404"
    })
    void requiresRoleAndKnownViewEvenOnLoopback(String path, String user, int status) {
        URI uri = application.getAdminUri(path);
        String credentials = "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
        HttpResponse<String> response =
                user == null ? TestHttpClient.get(uri) : TestHttpClient.get(uri, "Authorization", credentials);

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body().contains("busyThreads")).isEqualTo(status == 200);
    }

    @ParameterizedTest
    @CsvSource({"HEAD, 200", "POST, 405", "PUT, 405", "DELETE, 405"})
    void isReadOnly(String method, int status) {
        assertThat(TestHttpClient.send(method, application.getAdminUri("/shop/status"))
                        .join()
                        .statusCode())
                .isEqualTo(status);
    }

    @Test
    void escapesNamesAndOmitsRequestData() {
        for (String view : List.of("json", "threads")) {
            var response = TestHttpClient.get(
                    application.getAdminUri("/shop/status?card=hunter2&view=" + view), "X-Token", "hunter2");

            assertThat(getFirstPool(response).get("name").getAsString()).isEqualTo(TestApplication.POOL_NAME);
            assertThat(response.body()).doesNotContain("<", "hunter2");
        }
    }

    @Test
    void reportsAFullPoolAndItsStacksThroughAPartitionConnector() {
        application.saturatePool();

        HttpResponse<String> status = TestHttpClient.get(application.getAdminUri("/shop/status?view=json"));
        JsonObject pool = getFirstPool(status);
        JsonObject statistics = pool.getAsJsonObject("statistics");
        assertThat(statistics.get("queued").getAsInt()).isGreaterThanOrEqualTo(2);
        assertThat(statistics.get("oldestQueuedMillis").getAsDouble()).isPositive();
        assertThat(pool.get("settings").toString()).contains("\"name\":\"maxThreads\",\"value\":\"11\",\"given\":true");
        assertThat(getFirstElement(pool, "partitions").get("connectors").getAsString())
                .endsWith("-" + application.adminConnector.getLocalPort());
        assertThat(status.body()).as("a poll reads no stacks").doesNotContain("QuoteClient");

        JsonObject largest = getFirstElement(
                getFirstPool(TestHttpClient.get(application.getAdminUri("/shop/status?view=threads"))), "groups");
        assertThat(largest.get("frame").getAsString()).isEqualTo("QuoteClient.fetchQuote");
        assertThat(largest.get("threads").getAsInt()).isEqualTo(TestApplication.APPLICATION_THREADS);
    }

    @Test
    void neverShedKeepsThePageReachableOnAFullPoolsOwnPort() {
        application.saturatePool();
        application.pool.set(Setting.NEVER_SHED, List.of("/shop/status/*"));
        application.pool.set(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(50));

        assertThat(TestHttpClient.get(application.getMainUri("/shop/exact")).statusCode())
                .isEqualTo(503);
        assertThat(TestHttpClient.get(application.getMainUri("/shop/status?view=threads"))
                        .body())
                .contains("QuoteClient.fetchQuote");
    }

    @Test
    void instanceIdChangesOnlyAtARestart() throws Exception {
        Supplier<JsonElement> readInstanceId = () -> getFirstElement(
                        getFirstPool(TestHttpClient.get(application.getMainUri("/shop/status?view=json"))),
                        "partitions")
                .get("instanceId");
        JsonElement before = readInstanceId.get();
        assertThat(readInstanceId.get()).isEqualTo(before);

        application.admin.stop();
        assertThat(readInstanceId.get()).isEqualTo(JsonNull.INSTANCE);
        application.admin.start();
        assertThat(readInstanceId.get()).isNotIn(before, JsonNull.INSTANCE);
    }

    private static JsonObject getFirstPool(HttpResponse<String> response) {
        return getFirstElement(TestHttpClient.parseJson(response), "pools");
    }

    private static JsonObject getFirstElement(JsonObject owner, String list) {
        return owner.getAsJsonArray(list).get(0).getAsJsonObject();
    }
}
