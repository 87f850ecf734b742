package io.surgepool.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.FileSystemResource;

/** Runs an application with the example's properties and the variables of its Deployment. */
class KubernetesExampleTest {
    private static final String EXAMPLE = "../examples/spring-boot/";
    private static final String CONTAINER = "spec.template.spec.containers[0].";

    @Test
    void probesAreServedAndTheShutdownFitsTheGracePeriod() throws IOException {
        PropertySource<?> deployment = new YamlPropertySourceLoader()
                .load("deployment", new FileSystemResource(EXAMPLE + "kubernetes/deployment.yaml"))
                .getFirst();
        Map<String, Object> variables = new HashMap<>();
        for (int index = 0;
                deployment.getProperty(CONTAINER + "env[" + index + "].name") instanceof String name;
                index++) {
            variables.put(name, deployment.getProperty(CONTAINER + "env[" + index + "].value"));
        }
        variables.remove("SERVER_ADDRESS");

        try (RunningApplication application = RunningApplication.start(
                builder -> builder.initializers(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables))),
                "spring.config.import=file:" + EXAMPLE + "src/main/resources/application.properties")) {
            Settings settings = application.pool().settings();
            application.pool().set(Setting.SHUTDOWN_DELAY, Duration.ZERO);

            assertThat(settings.toText()).containsEntry("shutdownDelay", "5s").containsEntry("drainTimeout", "20s");
            assertThat(settings.get(Setting.SHUTDOWN_DELAY)
                            .plus(settings.get(Setting.DRAIN_TIMEOUT))
                            .toSeconds())
                    .isLessThan((Integer) deployment.getProperty("spec.template.spec.terminationGracePeriodSeconds"));
            application.pool().setMaxThreads(1);
            application.occupyThreads(1, "");
            for (String probe : new String[] {"startupProbe", "livenessProbe", "readinessProbe"}) {
                String path = (String) deployment.getProperty(CONTAINER + probe + ".httpGet.path");
                assertThat(application.client().getStatus(path)).isEqualTo(200);
            }
        }
    }
}
