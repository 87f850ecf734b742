package io.surgepool.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.config.Setting;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class PropertiesTest {

    @Test
    void yamlAcceptsRelaxedNamesAndUnits() {
        try (RunningApplication application =
                RunningApplication.start("spring.config.import=classpath:relaxed-syntax.yml")) {
            assertThat(application.pool().settings().toText())
                    .containsEntry("maxIdleTime", "90s")
                    .containsEntry("maxQueueWait", "2s")
                    .containsEntry("stuckThreshold", "off")
                    .containsEntry("drainTimeout", "86400s")
                    .containsEntry("daemon", "true")
                    .containsEntry("routeLimits", "/quote/*=40,/report=2")
                    .containsEntry("neverShed", "/ping,/admin/*");
            assertThat(application.client().get("/thread").body()).contains("off-");
        }
    }

    @Test
    void variablesWorkInBothSpellingsAndOverrideBootsNames() {
        Map<String, Object> variables = Map.of(
                "SURGEPOOL_MAX_THREADS", "7",
                "SURGEPOOL_MAXQUEUEWAIT", "750",
                "SURGEPOOL_NEVERSHED_0", "/ping",
                "SURGEPOOL_STUCK_THRESHOLD", "",
                "SURGEPOOL_DEMO_SERVICE_HOST", "127.0.0.1",
                "SURGEPOOL_SERVICE_PORT_HTTP", "80",
                "SURGEPOOL_PORT", "tcp://127.0.0.1:80",
                "SURGEPOOL_VERSION", "0.2.0",
                "SERVER_TOMCAT_THREADS_MAX", "50",
                "SERVER_TOMCAT_THREADS_MINSPARE", "3");
        try (RunningApplication application =
                RunningApplication.start(with(variables), "server.tomcat.threads.max-queue-capacity=12")) {
            assertThat(application.pool().settings().toText())
                    .containsEntry("maxThreads", "7")
                    .containsEntry("minSpareThreads", "3")
                    .containsEntry("maxQueueSize", "12")
                    .containsEntry("maxQueueWait", "750ms")
                    .doesNotContainKey("stuckThreshold");
            assertThat(application.pool().settings().get(Setting.NEVER_SHED)).contains("/ping");
        }
    }

    @Test
    void aMaximumBelowTheDefaultMinimumStarts() {
        try (RunningApplication application = RunningApplication.start("server.tomcat.threads.max=9")) {
            assertThat(application.pool().getCorePoolSize()).isEqualTo(9);
            assertThat(application.client().getStatus("/thread")).isEqualTo(200);
        }
    }

    @Test
    void maxQueueSizeOfZeroMeansNoQueue() {
        try (RunningApplication application =
                RunningApplication.start("server.tomcat.threads.max=1", "surgepool.max-queue-size=0")) {
            var first = application.occupyThreads(1, "");

            HttpResponse<String> second = application.client().get("/thread");
            assertThat(second.statusCode()).isEqualTo(503);
            assertThat(second.headers().firstValue("Retry-After")).isPresent();
            assertThat(application
                            .pool()
                            .surgeExecutor()
                            .orElseThrow()
                            .statistics()
                            .rejected())
                    .isEqualTo(1);
            application.release();
            assertThat(first.get(0).join().statusCode()).isEqualTo(200);
        }
    }

    @Test
    void disabledLeavesTomcatAlone() {
        try (RunningApplication application =
                RunningApplication.start("surgepool.enabled=false", "surgepool.max-threads=nonsense")) {
            assertThat(application.client().get("/thread").body()).contains("http-nio-");
            assertThat(application.pools().all()).isEmpty();
            assertThat(application.getProtocol().getExecutor()).isExactlyInstanceOf(ThreadPoolExecutor.class);
            assertThat(application.context().containsBean("surgepoolHealthIndicator"))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "surgepool.max-thraeds=5 | surgepool.max-thraeds | nearest known name is surgepool.max-threads",
                "surgepool.max.threads=5 | surgepool.max.threads | nearest known name is surgepool.max-threads",
                "surgepool.reserved-threads=2 | surgepool.reserved-threads | no such property",
                "surgepool.max-threads=0 | surgepool.max-threads | an integer, 1 or more",
                "surgepool.max-queue-wait=soon | 'soon' | such as 500ms",
                "surgepool.max-queue-wait=${missing} | surgepool.max-queue-wait | unresolved placeholder",
                "surgepool.never-shed=health | surgepool.never-shed | start with /",
                "surgepool.route-limits[/quote/*]=40 | surgepool.route-limits is not a map | /quote/*=40",
                "management.health.surgepool.stall-timeout=5 | stall-timeout=5ms | 100ms or more",
                "surgepool.enabled=ture | surgepool.enabled | ture"
            })
    void invalidPropertyFailsStartup(String property, String expectedName, String expectedHint) {
        assertThatThrownBy(() -> RunningApplication.start(property).close())
                .hasStackTraceContaining(expectedName)
                .hasStackTraceContaining(expectedHint);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SURGEPOOL_MAX_QUEUEWAIT", "SURGEPOOL_MAX_QUEUE_WIAT"})
    void misspeltVariableFailsStartup(String name) {
        assertThatThrownBy(
                        () -> RunningApplication.start(with(Map.of(name, "1s"))).close())
                .hasStackTraceContaining("nearest known name is surgepool.max-queue-wait");
    }

    private static UnaryOperator<SpringApplicationBuilder> with(Map<String, Object> variables) {
        return builder -> builder.initializers(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)));
    }
}
