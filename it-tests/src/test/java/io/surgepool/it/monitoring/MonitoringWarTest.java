package io.surgepool.it.monitoring;

import static io.surgepool.it.support.Waits.waitUntil;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** surgepool.war on the real distribution. */
class MonitoringWarTest {
    private static final String QUOTE =
            "{context=\"/shop\",method=\"GET\",name=\"web\",route=\"/quote\",scope=\"pool\"}";

    @TempDir
    Path directory;

    @Test
    void servesOnlyItsRoleAndAnswersWhileThePoolIsFull() throws Exception {
        try (var tomcat = new MonitoredTomcat(directory, "maxThreads='2' routeIsolation='false'")) {
            var responses = tomcat.sendHangingRequests(5);
            waitUntilAsserted(() -> assertThat(tomcat.scrapeMetrics())
                    .contains("surgepool_route_running" + QUOTE + " 2.0", "surgepool_route_waiting" + QUOTE + " 3.0"));

            for (String path : List.of("/surgepool/", "/surgepool/?view=json", "/surgepool/metrics")) {
                var challenge = Http.get(tomcat.uri.resolve(path));
                assertThat(challenge.statusCode()).isEqualTo(401);
                assertThat(challenge.headers().firstValue("WWW-Authenticate").orElseThrow())
                        .startsWith("Basic");
                assertThat(tomcat.getAs("clerk", path).statusCode()).isEqualTo(403);
                assertThat(tomcat.getAs("operator", path).statusCode()).isEqualTo(200);
            }
            assertThat(tomcat.getAs("operator", "/surgepool").statusCode()).isIn(200, 302);
            assertThat(tomcat.getAs("operator", "/surgepool/").body()).contains("<title>Surgepool");
            assertThat(tomcat.scrapeMetrics())
                    .contains("surgepool_threads_busy{name=\"jobs\",scope=\"partition\"} 0.0");

            assertThat(tomcat.runAction("settings")).doesNotContain("/surgepool");
            tomcat.runAction("set?name=neverShed&value=/health");
            assertThat(tomcat.runAction("settings"))
                    .contains("neverShed=/health")
                    .doesNotContain("/surgepool");
            assertThat(tomcat.scrapeMetrics()).contains("surgepool_route_running" + QUOTE + " 2.0");

            tomcat.runAction("undeploy");
            tomcat.runAction("set?name=maxQueueSize&value=3");
            assertThat(tomcat.getAs("operator", "/surgepool/metrics").statusCode())
                    .isEqualTo(503);

            tomcat.releaseHangingRequests();
            assertThat(responses).allMatch(response -> response.join().statusCode() == 200);
        }
    }

    @Test
    void survivesExecutorRestartAndLeaksNoClassLoader() throws Exception {
        try (var tomcat = new MonitoredTomcat(directory, "maxThreads='2' routeIsolation='false'")) {
            String completed = "surgepool_requests_completed_total{name=\"web\",scope=\"pool\"} ";
            Http.get(tomcat.uri.resolve("/shop/catalog"));
            waitUntilAsserted(() -> assertThat(tomcat.scrapeMetrics()).contains(completed + "1.0"));

            tomcat.runAction("restart");
            var responses = tomcat.sendHangingRequests(3);
            waitUntilAsserted(
                    () -> assertThat(tomcat.scrapeMetrics()).contains("surgepool_route_running" + QUOTE + " 2.0"));
            tomcat.runAction("reload");
            assertThat(tomcat.scrapeMetrics()).contains("surgepool_route_running" + QUOTE + " 2.0");
            tomcat.releaseHangingRequests();
            responses.forEach(response -> response.join());
            waitUntilAsserted(() -> assertThat(tomcat.scrapeMetrics()).contains(completed + "3.0"));
            tomcat.getAs("operator", "/surgepool/?view=json");

            // Retaining the class loader on purpose shows that the leak check can fail.
            tomcat.runAction("retain");
            tomcat.runAction("undeploy");
            assertThat(tomcat.runAction("leaks")).contains("/surgepool");
            tomcat.runAction("unretain");
            waitUntil(() -> tomcat.runAction("leaks").equals("[]"));
            assertThat(tomcat.readLog()).doesNotContain("SEVERE", "memory leak");
        }
    }
}
