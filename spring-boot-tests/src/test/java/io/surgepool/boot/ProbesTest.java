package io.surgepool.boot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With the only thread stuck, probes are answered and other requests are rejected. */
class ProbesTest {

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void probesAndMonitoringAreAnsweredOnAFullPoolWithNoSettings(String type) {
        try (RunningApplication application = RunningApplication.start(
                "server.tomcat.threads.max=1",
                "spring.main.web-application-type=" + type,
                "management.endpoints.web.exposure.include=health,prometheus,surgepool",
                RunningApplication.EXCLUDE_NETTY)) {
            TestClient client = application.client();
            var blocked = application.occupyThreads(1, "").getFirst();

            assertUp(client, "/actuator/health/liveness", "/actuator/health/readiness");
            assertThat(List.of("/actuator/prometheus", "/actuator/surgepool", "/actuator/surgepool/web"))
                    .allSatisfy(path -> assertThat(client.getStatus(path)).isEqualTo(200));

            application.pool().setProperty("neverShed", "/other");
            assertUp(client, "/actuator/health/liveness");
            assertThat(blocked).isNotDone();
        }
    }

    @Test
    void defaultPathsWithLazyBeans() {
        try (RunningApplication application = startWithFullPool("", "spring.main.lazy-initialization=true")) {
            assertUp(application.client(), "/actuator/health/liveness", "/actuator/health/readiness");
            assertRejected(application.client(), "/thread", "/actuator/health/liveness/../../../thread");
        }
    }

    @Test
    void pathsUnderEveryPrefix() {
        try (RunningApplication application = startWithFullPool(
                "/shop/api",
                "server.servlet.context-path=/shop/",
                "spring.mvc.servlet.path=/api",
                "management.endpoints.web.base-path=/manage",
                "management.endpoints.web.path-mapping.health=up",
                "management.endpoint.health.probes.add-additional-paths=true",
                "management.endpoint.health.group.readiness.include=readinessState",
                "management.endpoint.health.group.readiness.additional-path=server:ready")) {
            assertUp(
                    application.client(),
                    "/shop/api/manage/up/liveness",
                    "/shop/api/manage/up/readiness",
                    "/shop/api/livez",
                    "/shop/api/ready");
            assertRejected(application.client(), "/shop/api/thread", "/actuator/health/liveness");
        }
    }

    @Test
    void onAManagementPortAndItsAdditionalPaths() {
        try (RunningApplication application = startWithFullPool(
                "",
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.endpoint.health.probes.add-additional-paths=true")) {
            assertUp(
                    application.createClient("local.management.port"), "/actuator/health/liveness", "/actuator/health");
            assertUp(application.client(), "/livez", "/readyz");
            assertRejected(application.client(), "/thread", "/actuator/health/liveness");
            assertThat(application.pools().all()).hasSize(1);
        }
    }

    @Test
    void inAReactiveApplication() {
        try (RunningApplication application = startWithFullPool(
                "/flux",
                "spring.main.web-application-type=reactive",
                RunningApplication.EXCLUDE_NETTY,
                "spring.webflux.base-path=flux/",
                "management.endpoints.web.base-path=/")) {
            assertUp(application.client(), "/flux/health/liveness", "/flux/health/readiness");
            assertRejected(application.client(), "/flux/thread");
        }
    }

    private static RunningApplication startWithFullPool(String root, String... properties) {
        RunningApplication application =
                RunningApplication.start(Stream.concat(Stream.of("server.tomcat.threads.max=1"), Stream.of(properties))
                        .toArray(String[]::new));
        try {
            application.occupyThreads(1, root);
            // Only now, so that a slow machine cannot shed the request that is to block.
            application.pool().update(settings -> settings.with("maxQueueWait", "30ms"));
            return application;
        } catch (RuntimeException failure) {
            application.close();
            throw failure;
        }
    }

    private static void assertUp(TestClient client, String... paths) {
        assertThat(List.of(paths))
                .allSatisfy(path -> assertThat(client.get(path).body()).contains("\"status\":\"UP\""));
    }

    private static void assertRejected(TestClient client, String... paths) {
        assertThat(List.of(paths))
                .allSatisfy(path -> assertThat(client.getStatus(path)).isEqualTo(503));
    }
}
