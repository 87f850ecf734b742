package io.surgepool.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.core.io.Resource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** An application that adds the starter and sets nothing. */
class DefaultsTest {
    private static RunningApplication application;

    @BeforeAll
    static void start() {
        application = RunningApplication.start();
    }

    @AfterAll
    static void stop() {
        application.close();
    }

    @Test
    void bootVersionMatchesTheProfile() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot.version"));
    }

    @Test
    void requestsRunOnAPoolWithBootsSizes() {
        assertThat(application.client().get("/thread").body()).containsPattern("http-nio-127.0.0.1-auto-\\d+-exec-");
        assertThat(application.pool().getMaxThreads()).isEqualTo(200);
        assertThat(application.pool().getMinSpareThreads()).isEqualTo(10);
        assertThat(application.pool().getMaxQueueSize()).isEqualTo(Setting.UNBOUNDED);
        assertThat(application.pool().settings().get(Setting.DRAIN_TIMEOUT)).isEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void asyncMethodsStayOnBootsExecutor() {
        assertThat(application.context().getBeansOfType(Executor.class))
                .containsOnlyKeys("applicationTaskExecutor")
                .allSatisfy((name, executor) -> assertThat(executor).isInstanceOf(ThreadPoolTaskExecutor.class));
        assertThat(application
                        .context()
                        .getBean(TestApplication.AsyncService.class)
                        .getThreadName()
                        .join())
                .startsWith("task-");
    }

    @Test
    void metersAreBoundAutomatically() {
        assertThat(application.client().get("/actuator/prometheus").body())
                .contains("surgepool_threads_max{name=\"web\",scope=\"pool\"} 200.0")
                .containsPattern("surgepool_queue_wait_seconds_bucket\\{.*le=\"\\+Inf\"} [1-9]")
                .containsPattern("tomcat_threads_config_max_threads\\{name=\"http-nio-[^\"]+\"} 200.0");
    }

    @Test
    void ideMetadataAndTheManualCoverEveryPoolSetting() throws IOException {
        List<String> names = Setting.all().stream()
                .filter(setting -> setting.appliesTo(Setting.Scope.POOL))
                .map(setting -> "surgepool." + DataObjectPropertyName.toDashedForm(setting.name()))
                .toList();
        List<Map<?, ?>> described = readMetadata();

        assertThat(described)
                .<Object>extracting(property -> property.get("name"))
                .containsAll(names)
                .contains("surgepool.enabled", "management.health.surgepool.stall-timeout")
                .hasSize(names.size() + 3);
        assertThat(described)
                .anySatisfy(property -> assertThat(property.toString())
                        .contains("name=surgepool.max-idle-time", "type=java.time.Duration", "defaultValue=60s"));
        assertThat(Files.readString(Path.of("../docs/spring-boot.md"))).contains(names);
    }

    private static List<Map<?, ?>> readMetadata() throws IOException {
        for (Resource resource :
                application.context().getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            String json = resource.getContentAsString(StandardCharsets.UTF_8);
            if (json.contains("surgepool")) {
                List<?> properties = (List<?>)
                        JsonParserFactory.getJsonParser().parseMap(json).get("properties");
                return properties.stream()
                        .<Map<?, ?>>map(each -> (Map<?, ?>) each)
                        .toList();
            }
        }
        throw new AssertionError("The starter has no metadata");
    }
}
