package io.surgepool.boot;

import static io.surgepool.boot.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares Tomcat's MBeans and meters with stock Boot's. Forked, because disabling the MBean registry is JVM-wide. */
class ThreadPoolMBeanTest {
    @Test
    void attributesAndMetersAreAsOnStock(@TempDir Path stockDirectory, @TempDir Path directory) throws Exception {
        assertThat(observe(directory, true))
                .anyMatch(line -> line.startsWith("maxThreads = 3"))
                .anyMatch(line -> line.matches("tomcat_threads_config_max_threads.* 3.0"))
                .isEqualTo(observe(stockDirectory, false));
    }

    private static List<String> observe(Path directory, boolean enabled) throws Exception {
        try (ForkedApplication application = ForkedApplication.start(
                directory,
                ForkedApplication.REACTIVE_JARS,
                Map.of(),
                "surgepool.enabled=" + enabled,
                "server.tomcat.mbeanregistry.enabled=true",
                "server.tomcat.threads.max=2")) {
            TestClient client = application.client();
            List<String> observed =
                    new ArrayList<>(client.get("/thread-pool").body().lines().toList());

            observed.addAll(
                    client.get("/thread-pool?maxThreads=3").body().lines().toList());
            // With the request that reads the count, this needs the third thread.
            client.send(2, "/block");
            waitUntil(() -> client.get("/blocked-count").body().equals("2"));
            waitUntil(() -> client.get("/actuator/prometheus")
                    .body()
                    .lines()
                    .anyMatch(line -> line.matches("tomcat_threads_busy.* [23].0")));
            client.get("/actuator/prometheus")
                    .body()
                    .lines()
                    .filter(line -> line.matches("tomcat_threads_(config|current).*"))
                    .forEach(observed::add);
            return observed;
        }
    }
}
