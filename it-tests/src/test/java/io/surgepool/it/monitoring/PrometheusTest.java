package io.surgepool.it.monitoring;

import static io.surgepool.it.support.Waits.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.surgepool.it.support.Http;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The shipped rules and dashboard, with the real promtool and Prometheus. */
@Tag("external")
class PrometheusTest {
    private static final Path RULE_TESTS = Path.of("../monitoring/prometheus-rules-test.yml");
    private static final Path DASHBOARD = Path.of("../monitoring/grafana-dashboard.json");

    @TempDir
    Path directory;

    @Test
    void everyRuleFiresInPromtoolAndIsDocumented() throws Exception {
        Process promtool = new ProcessBuilder("promtool", "test", "rules", RULE_TESTS.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
        assertThat(promtool.waitFor()).as(output).isZero();

        String ruleTests = Files.readString(RULE_TESTS);
        String documentation = Files.readString(Path.of("../docs/metrics.md"));
        assertThat(Pattern.compile("- alert: (\\w+)")
                        .matcher(Files.readString(Prometheus.RULES))
                        .results())
                .isNotEmpty()
                .allSatisfy(alert -> {
                    assertThat(ruleTests).contains("{alertname=\"" + alert.group(1) + "\"");
                    assertThat(documentation).contains("`" + alert.group(1) + "`");
                });
    }

    @Test
    void alertsNameTheHungRouteAndEveryDashboardQueryHasData() throws Exception {
        try (var tomcat =
                        new MonitoredTomcat(directory, "maxThreads='20' routeLimits='/shop/quote=4' maxQueueSize='5'");
                var prometheus = new Prometheus(directory, tomcat.uri)) {
            Runnable healthyTraffic = () -> assertThat(
                            Http.get(tomcat.uri.resolve("/shop/catalog")).statusCode())
                    .isEqualTo(200);
            waitWithTraffic(
                    healthyTraffic,
                    () -> assertThat(prometheus.runQuery(
                                    "count_over_time(surgepool_route_running{route='/catalog'}[1m]) > 2"))
                            .isNotEmpty());
            assertThat(prometheus.findAlertsThatEverFired()).isEmpty();

            // Four requests hang and five wait, so each further one is rejected.
            var responses = tomcat.sendHangingRequests(9);
            Runnable hangTraffic = () -> {
                healthyTraffic.run();
                tomcat.sendHangingRequests(1);
            };
            waitWithTraffic(
                    hangTraffic,
                    () -> assertThat(prometheus.findFiringAlerts())
                            .contains("SurgepoolRouteHung /quote", "SurgepoolRouteRejecting /quote")
                            .doesNotContain("SurgepoolTargetDown", "SurgepoolPoolStalled"));
            waitWithTraffic(hangTraffic, () -> {
                for (String query : readDashboardQueries()) {
                    assertThat(prometheus.runQuery(query))
                            .as(query)
                            .isNotEmpty()
                            .noneMatch(
                                    series -> series.at("/value/1").asString().equals("NaN"));
                }
            });
            // A slow test run can add the alerts with longer durations. None may blame the healthy route or the
            // capacity.
            assertThat(prometheus.findAlertsThatEverFired())
                    .noneMatch(alert -> alert.contains(" ") && !alert.endsWith(" /quote"))
                    .doesNotContain("SurgepoolPoolNearlyFull", "SurgepoolThreadStartFailed");

            tomcat.releaseHangingRequests();
            responses.forEach(response -> response.join());
            waitWithTraffic(
                    healthyTraffic,
                    () -> assertThat(prometheus.findFiringAlerts())
                            .noneMatch(alert -> alert.startsWith("SurgepoolRoute")));

            tomcat.terminate();
            waitWithTraffic(
                    () -> {}, () -> assertThat(prometheus.findFiringAlerts()).contains("SurgepoolTargetDown"));
        }
    }

    private static void waitWithTraffic(Runnable traffic, ThrowingRunnable assertions) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(100))
                .atMost(TIMEOUT)
                .untilAsserted(() -> {
                    traffic.run();
                    assertions.run();
                });
    }

    /** Returns the panels' queries with the variables replaced, as Grafana sends them when "All" is selected. */
    private static List<String> readDashboardQueries() {
        List<String> queries = JsonMapper.shared().readTree(DASHBOARD).findValuesAsString("expr").stream()
                .map(query -> query.replace("$__rate_interval", "10s").replaceAll("\\$(job|instance|executor)", ".*"))
                .toList();
        assertThat(queries).isNotEmpty();
        return queries;
    }
}
