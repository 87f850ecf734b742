package io.surgepool.boot;

import static io.surgepool.boot.ForkedApplication.REACTIVE_JARS;
import static io.surgepool.boot.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.support.SpringBootServletInitializer;
import org.springframework.web.SpringServletContainerInitializer;

/** Applications with less on their class path, or with a Tomcat that is not Boot's default one. */
class DeploymentsTest {
    @TempDir
    Path directory;

    @Test
    void withoutActuatorOrMicrometer() throws IOException {
        String without =
                REACTIVE_JARS + "|.*(actuator|health|prometheus|metrics|boot-micrometer|micrometer-(core|jakarta)).*";
        try (ForkedApplication application =
                ForkedApplication.start(directory, without, Map.of("SURGEPOOL_NAME_PREFIX", "bare-"))) {
            assertThat(application.client().get("/thread").body()).contains("bare-");
            assertThat(application.client().getStatus("/actuator/health")).isEqualTo(404);
        }
    }

    @Test
    void withoutTomcat() throws IOException {
        try (ForkedApplication application =
                ForkedApplication.start(directory, ".*(tomcat|webmvc|boot-servlet).*", Map.of())) {
            assertThat(application.client().get("/thread").body()).contains("reactor-http-");
        }
    }

    @Test
    void tomcatsOwnGaugesShowTheRealMaximum() throws IOException {
        try (ForkedApplication application = ForkedApplication.start(
                directory,
                REACTIVE_JARS,
                Map.of(),
                "server.tomcat.mbeanregistry.enabled=true",
                "server.tomcat.threads.max=400",
                "management.metrics.tags.zone=a",
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "surgepool.min-spare-threads=4")) {
            application.client().send(3, "/block");
            TestClient management = application.management();

            waitUntilAsserted(
                    () -> assertThat(management.get("/actuator/prometheus").body())
                            .contains("surgepool_threads_busy{name=\"web\",scope=\"pool\",zone=\"a\"} 3.0")
                            .contains("surgepool_threads_max{name=\"web\",scope=\"pool\",zone=\"a\"} 400.0")
                            .containsPattern("tomcat_threads_config_max_threads\\{.*} 400.0")
                            .containsPattern("tomcat_threads_busy_threads\\{.*} 3.0")
                            .contains("tomcat_connections_current_connections{")
                            .doesNotContainPattern("tomcat_threads_.*} -1"));
        }
    }

    @Test
    void warDeploymentUsesTheContainersPool() throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(directory.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context war = tomcat.addContext("/war", directory.toString());
        war.addServletContainerInitializer(new SpringServletContainerInitializer(), Set.of(WarInitializer.class));
        try {
            tomcat.start();
            assertThat(new TestClient(tomcat.getConnector().getLocalPort())
                            .get("/war/thread")
                            .body())
                    .contains("http-nio-");
            assertThat(tomcat.getService().findExecutors()).isEmpty();
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    public static final class WarInitializer extends SpringBootServletInitializer {
        @Override
        protected SpringApplicationBuilder configure(SpringApplicationBuilder builder) {
            return builder.sources(TestApplication.class).properties("surgepool.max-queue-wait=1s");
        }
    }
}
