package io.surgepool.it.monitoring;

import static io.surgepool.it.support.Waits.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Prometheus process on loopback that scrapes one Tomcat, with the shipped rules on a faster time scale. */
final class Prometheus implements AutoCloseable {
    static final Path RULES = Path.of("../monitoring/prometheus-rules.yml");

    /** Turns the 15 s scrape interval that the rules assume into one second. */
    private static final int TIME_SCALE = 15;

    private static final Pattern DURATION = Pattern.compile("(?<=\\[|for: |interval: )(\\d+)([smh])");
    private static final Pattern AGE_THRESHOLD = Pattern.compile("(?<=_oldest_seconds > )\\d+");
    private static final Pattern LISTEN_ADDRESS =
            Pattern.compile("Listening on\".*address=(127\\.0\\.0\\.1:[1-9]\\d*)");

    private final Path log;
    private final Process process;

    Prometheus(Path directory, URI target) throws IOException {
        Files.writeString(directory.resolve("rules.yml"), scaleDurations(Files.readString(RULES)));
        Path configuration = Files.writeString(
                directory.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s}
                rule_files: [rules.yml]
                scrape_configs:
                  - job_name: tomcat
                    metrics_path: /surgepool/metrics
                    basic_auth: {username: operator, password: %s}
                    static_configs: [{targets: ['%s']}]
                """.formatted(MonitoredTomcat.PASSWORD, target.getAuthority()));
        log = directory.resolve("prometheus.log");
        process = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + configuration,
                        "--storage.tsdb.path=" + directory.resolve("tsdb"),
                        "--web.listen-address=127.0.0.1:0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    private static String scaleDurations(String rules) {
        String scaled = DURATION.matcher(rules).replaceAll(match -> {
            long unitSeconds = switch (match.group(2)) {
                case "h" -> 3600;
                case "m" -> 60;
                default -> 1;
            };
            return Long.parseLong(match.group(1)) * unitSeconds / TIME_SCALE + "s";
        });
        return AGE_THRESHOLD
                .matcher(scaled)
                .replaceAll(match -> String.valueOf(Double.parseDouble(match.group()) / TIME_SCALE));
    }

    /** Returns the series of an instant query. */
    List<JsonNode> runQuery(String expression) throws IOException {
        waitUntil(() -> Files.readString(log).contains("Server is ready"));
        Matcher address = LISTEN_ADDRESS.matcher(Files.readString(log));
        assertThat(address.find()).isTrue();
        var response = Http.get(URI.create(
                "http://" + address.group(1) + "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8)));
        assertThat(response.statusCode())
                .as("%s: %s", expression, response.body())
                .isEqualTo(200);
        return JsonMapper.shared()
                .readTree(response.body())
                .at("/data/result")
                .valueStream()
                .toList();
    }

    /** Returns the alerts that are firing now, each as its name and, if it has one, its route. */
    List<String> findFiringAlerts() throws IOException {
        return describeAlerts("ALERTS{alertstate='firing'}");
    }

    List<String> findAlertsThatEverFired() throws IOException {
        return describeAlerts("last_over_time(ALERTS{alertstate='firing'}[1h])");
    }

    private List<String> describeAlerts(String expression) throws IOException {
        return runQuery(expression).stream()
                .map(series -> (series.at("/metric/alertname").asString() + " "
                                + series.at("/metric/route").asString(""))
                        .strip())
                .toList();
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        System.out.println(Files.readString(log));
    }
}
