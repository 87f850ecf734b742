package io.surgepool.boot;

import static io.surgepool.boot.Waits.waitUntil;
import static io.surgepool.boot.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ActuatorTest {
    private static final String SET_MAXIMUM = "{\"name\": \"max-threads\", \"value\": 5}";

    private static RunningApplication start(String type, String... properties) {
        return RunningApplication.start(Stream.concat(
                        Stream.of(
                                "server.tomcat.threads.max=1",
                                "spring.main.web-application-type=" + type,
                                "management.endpoints.web.exposure.include=health,prometheus,surgepool",
                                RunningApplication.EXCLUDE_NETTY),
                        Stream.of(properties))
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void endpointReportsAFullPoolAndIsReadOnlyByDefault(String type) {
        try (RunningApplication application = start(type)) {
            TestClient client = application.client();
            application.occupyThreads(1, "");

            assertThat(client.get("/actuator/surgepool").body())
                    .contains(
                            "\"name\":\"web\"",
                            "\"maxThreads\":\"1\"",
                            "\"template\":\"/block\"",
                            "\"route\":\"GET /block\"")
                    .containsPattern("\"stack\":\\[.*TestController.block");
            assertThat(client.getStatus("/actuator/surgepool/other")).isEqualTo(404);
            assertThat(client.postJson("/actuator/surgepool/web", SET_MAXIMUM).statusCode())
                    .isEqualTo(405);
            assertThat(application.pool().getMaxThreads()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void unrestrictedEndpointChangesASettingOfAFullPool(String type) {
        try (RunningApplication application = start(type, "management.endpoint.surgepool.access=unrestricted")) {
            TestClient client = application.client();
            application.occupyThreads(1, "");

            assertThat(client.postJson("/actuator/surgepool/web", SET_MAXIMUM).body())
                    .contains("\"maxThreads\":\"5\"");
            assertThat(client.getStatus("/thread")).isEqualTo(200);
        }
    }

    // Not reactive: there stock Boot too sometimes closes the connection before it has sent a 400 to a POST.
    @Test
    void invalidWriteGets400AndChangesNothing() {
        try (RunningApplication application = start("servlet", "management.endpoint.surgepool.access=unrestricted")) {
            TestClient client = application.client();

            assertThat(List.of(SET_MAXIMUM.replace("5", "0"), SET_MAXIMUM.replace("max", "most"), "{}"))
                    .allSatisfy(json -> assertThat(client.postJson("/actuator/surgepool/web", json)
                                    .statusCode())
                            .isEqualTo(400));
            assertThat(client.postJson("/actuator/surgepool/other", SET_MAXIMUM).statusCode())
                    .isEqualTo(400);
            assertThat(application.pool().getMaxThreads()).isEqualTo(1);
        }
    }

    @Test
    void endpointIsNotExposedByDefault() {
        try (RunningApplication application = RunningApplication.start()) {
            assertThat(application.client().getStatus("/actuator/surgepool")).isEqualTo(404);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "servlet, http.server.requests",
        "reactive, http.server.requests",
        "servlet, shop.requests",
        "reactive, shop.requests"
    })
    void rejectedRequestsAreCountedBesideSpringsOwn(String type, String meterName) {
        try (RunningApplication application = start(
                type, "surgepool.max-queue-size=0", "management.observations.http.server.requests.name=" + meterName)) {
            TestClient client = application.client();
            var blocked = application.occupyThreads(1, "").getFirst();

            assertThat(List.of("/users/alice", "/users/bob", "/thread"))
                    .allSatisfy(path -> assertThat(client.getStatus(path)).isEqualTo(503));
            application.release();
            blocked.join();

            String series =
                    meterName.replace('.', '_') + "_seconds_count{error=\"none\",exception=\"none\",method=\"GET\",";
            waitUntilAsserted(
                    () -> assertThat(client.get("/actuator/prometheus").body())
                            .contains(series + "outcome=\"SERVER_ERROR\",status=\"503\",uri=\"UNKNOWN\"} 3\n")
                            .contains(series + "outcome=\"SUCCESS\",status=\"200\",uri=\"/block\"} 1\n")
                            .doesNotContain("alice"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void healthIsDownWhileAFullPoolCompletesNothing(String type) {
        try (RunningApplication application = start(
                type,
                "management.health.surgepool.stall-timeout=200ms",
                "management.endpoint.health.show-details=always",
                "management.server.port=0",
                "management.server.address=127.0.0.1")) {
            TestClient management = application.createClient("local.management.port");
            assertThat(management.getStatus("/actuator/health/surgepool")).isEqualTo(200);

            application.occupyThreads(1, "");
            waitUntil(() -> management.getStatus("/actuator/health") == 503);
            assertThat(management.get("/actuator/health/surgepool").body()).contains("DOWN", "\"stalled\":true");
            assertThat(management.getStatus("/actuator/health/liveness")).isEqualTo(200);
            assertThat(management.getStatus("/actuator/health/readiness")).isEqualTo(200);

            // The same long request is no stall once there are free threads.
            application.pool().setMaxThreads(5);
            assertThat(management.getStatus("/actuator/health")).isEqualTo(200);
        }
    }

    @Test
    void healthIndicatorCanJoinTheLivenessGroup() {
        try (RunningApplication application = start(
                "servlet",
                "management.health.surgepool.stall-timeout=200ms",
                "management.endpoint.health.group.liveness.include=livenessState,surgepool")) {
            application.occupyThreads(1, "");
            waitUntil(() ->
                    application.client().get("/actuator/health/liveness").body().contains("DOWN"));

            application.release();
            waitUntil(() ->
                    application.client().get("/actuator/health/liveness").body().contains("UP"));
        }
    }
}
