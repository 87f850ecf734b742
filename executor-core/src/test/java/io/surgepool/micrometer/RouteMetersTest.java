package io.surgepool.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Meter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.surgepool.SurgeExecutor;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.internal.bridge.RequestSource;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.monitor.RouteStatistics;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouteMetersTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final SurgeExecutor pool =
            SurgeExecutor.builder().name("web").minSpareThreads(0).build();
    private final SurgeMetrics metrics = SurgeMetrics.ofPool(pool);
    private volatile List<RouteStatistics> routeTable = List.of();

    @BeforeEach
    void bindMetrics() {
        ExecutorControl.of(pool).setRequestSource(new RouteTableSource());
        metrics.bindTo(registry);
    }

    @AfterEach
    void closePool() {
        pool.close();
    }

    @Test
    void scrapeAloneRegistersNewRouteWithAllValues() {
        routeTable = List.of(createRoute("/orders/{id}", 3, 5, 7, 11, 13));
        registry.scrape();

        String labels = "{context=\"/shop\",method=\"GET\",name=\"web\",%sroute=\"/orders/{id}\",scope=\"pool\"}";
        assertThat(scrapeSamples())
                .containsEntry("surgepool_route_running" + labels.formatted(""), 3.0)
                .containsEntry("surgepool_route_waiting" + labels.formatted(""), 5.0)
                .containsEntry("surgepool_route_limit" + labels.formatted(""), 40.0)
                .containsEntry("surgepool_route_oldest_seconds" + labels.formatted(""), 7.0)
                .containsEntry("surgepool_route_completed_total" + labels.formatted(""), 11.0)
                .containsEntry("surgepool_route_rejected_total" + labels.formatted("reason=\"queue-full\","), 13.0)
                .containsEntry("surgepool_route_rejected_total" + labels.formatted("reason=\"shutdown\","), 0.0);

        metrics.close();
        assertThat(registry.scrape()).isEmpty();
    }

    @Test
    void troubledRoutesAreSelectedAmongManyThatWait() {
        List<RouteStatistics> routes = new ArrayList<>();
        IntStream.range(0, 2_000).forEach(index -> routes.add(createRoute("/r" + index, 0, 500, 0, 1, 0)));
        publish(routes);
        routes.add(createRoute("/holds-the-threads", 150, 0, 0, 0, 0));
        routes.add(createRoute("/one-hung-request", 1, 0, 300, 0, 0));
        routes.add(createRoute("/rejects", 0, 0, 0, 0, 9));
        routes.add(createRoute("/longest-queue", 0, 501, 0, 0, 0));
        publish(routes);

        assertThat(findPublishedRoutes())
                .hasSize(RouteSelector.MAX_ROUTES)
                .contains("/holds-the-threads", "/one-hung-request", "/rejects", "/longest-queue");
    }

    @Test
    void healthyRoutesDoNotDisplaceEachOther() {
        List<RouteStatistics> routes = IntStream.range(0, 200)
                .mapToObj(index -> createRoute("/r" + index, index % 2, 0, 0, 100, 0))
                .toList();
        publish(routes);
        Set<String> expected = findPublishedRoutes();

        publish(routes.reversed());

        assertThat(findPublishedRoutes()).hasSize(RouteSelector.MAX_ROUTES).isEqualTo(expected);
    }

    @Test
    void counterContinuesWhenRouteIsEvictedAndReturns() {
        publish(List.of(createRoute("/a", 0, 0, 0, 10, 0)));
        publish(List.of(createRoute("/a", 0, 0, 0, 1, 0)));
        publish(List.of(createRoute("/a", 0, 0, 0, 4, 0)));
        assertThat(registry.get("surgepool.route.completed").functionCounter().count())
                .isEqualTo(13);

        publish(List.of());
        assertThat(registry.get("surgepool.route.running").gauge().value()).isNaN();
        publish(List.of(createRoute("/a", 0, 0, 0, 20, 0)));
        assertThat(registry.get("surgepool.route.completed").functionCounter().count())
                .isEqualTo(33);
    }

    @Test
    void routesWithEqualLabelsAreSummed() {
        RouteStatistics hung = createRoute("/{name}", 5, 2, 30, 100, 7);
        publish(List.of(hung, createRoute("/{name}", 1, 1, 2, 50, 1)));

        assertThat(registry.get("surgepool.route.running").gauge().value()).isEqualTo(6);
        assertThat(registry.get("surgepool.route.waiting").gauge().value()).isEqualTo(3);
        assertThat(registry.get("surgepool.route.oldest").gauge().value()).isEqualTo(30);
        assertThat(registry.get("surgepool.route.rejected")
                        .tag("reason", "queue-full")
                        .functionCounter()
                        .count())
                .isEqualTo(8);

        publish(List.of(hung));
        assertThat(registry.get("surgepool.route.completed").functionCounter().count())
                .isEqualTo(150);
    }

    @Test
    void routeThatLeftTheTableIsRemovedAfterRetention() {
        RouteSelector selector = new RouteSelector();
        selector.update(List.of(createRoute("/a", 0, 0, 0, 1, 0)), 0);

        assertThat(selector.update(List.of(), RouteSelector.RETENTION_NANOS - 1))
                .hasSize(1);
        assertThat(selector.update(List.of(), RouteSelector.RETENTION_NANOS)).isEmpty();
    }

    @Test
    void seriesStayBoundedAndCountersMonotonicUnderRandomChurn() {
        Random random = new Random(16);
        int executorMeterCount = registry.getMeters().size();
        Map<String, Double> previous = Map.of();
        int comparedCount = 0;
        for (int round = 0; round < 40; round++) {
            publish(random.ints(0, 300)
                    .distinct()
                    .limit(random.nextInt(150))
                    .mapToObj(index -> createRoute(
                            "/r" + index,
                            random.nextInt(9),
                            random.nextInt(9),
                            random.nextInt(9),
                            random.nextInt(99),
                            random.nextInt(9)))
                    .toList());

            assertThat(registry.getMeters())
                    .hasSizeLessThanOrEqualTo(
                            executorMeterCount + RouteSelector.MAX_ROUTES * MeterCatalog.ROUTE_METERS.size());
            Map<String, Double> current = scrapeSamples();
            for (String series : current.keySet()) {
                if (series.contains("_total{") && previous.containsKey(series)) {
                    assertThat(current.get(series)).as(series).isGreaterThanOrEqualTo(previous.get(series));
                    comparedCount++;
                }
            }
            previous = current;
        }
        assertThat(comparedCount).isGreaterThan(1_000);
    }

    @Test
    void templateWithSpecialCharactersStaysOneLabelValue() {
        publish(List.of(createRoute("/a\",b=\"\\\nfake 1", 1, 0, 0, 0, 0)));

        assertThat(registry.scrape())
                .contains("route=\"/a\\\",b=\\\"\\\\\\nfake 1\"")
                .doesNotContain("\nfake");
    }

    @Test
    void documentationListsEveryMeter() throws IOException {
        publish(List.of(createRoute("/a", 0, 0, 0, 0, 0)));
        String documentation = Files.readString(Path.of("../docs/metrics.md"));

        registry.forEachMeter(
                meter -> assertThat(documentation).contains("`" + meter.getId().getName() + "`"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"docs/metrics.md", "monitoring/prometheus-rules.yml", "monitoring/grafana-dashboard.json"})
    void fileRefersOnlyToExistingSeries(String file) throws IOException {
        publish(List.of(createRoute("/a", 0, 0, 0, 0, 0)));
        String scrape = registry.scrape();

        assertThat(Pattern.compile("surgepool_\\w+")
                        .matcher(Files.readString(Path.of("..", file)))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .allSatisfy(series -> assertThat(scrape).contains("\n" + series + "{"));
    }

    private void publish(List<RouteStatistics> routes) {
        routeTable = List.copyOf(routes);
        metrics.refresh();
    }

    private Set<String> findPublishedRoutes() {
        return registry.get("surgepool.route.running").meters().stream()
                .map(Meter::getId)
                .map(id -> id.getTag("route"))
                .collect(Collectors.toSet());
    }

    private Map<String, Double> scrapeSamples() {
        Map<String, Double> samples = new HashMap<>();
        registry.scrape().lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            int valueIndex = line.lastIndexOf(' ');
            samples.put(line.substring(0, valueIndex), Double.valueOf(line.substring(valueIndex)));
        });
        return samples;
    }

    private static RouteStatistics createRoute(
            String template, int running, int waiting, int oldestSeconds, long completed, long rejected) {
        Map<RejectionReason, Long> rejections = Arrays.stream(RejectionReason.values())
                .collect(Collectors.toMap(
                        reason -> reason, reason -> reason == RejectionReason.QUEUE_FULL ? rejected : 0));
        return new RouteStatistics(
                "/shop",
                "GET",
                template,
                running,
                waiting,
                40,
                LimitSource.CONFIGURED,
                Duration.ofSeconds(oldestSeconds),
                completed,
                rejections);
    }

    private final class RouteTableSource implements RequestSource {
        @Override
        public RequestStatistics getStatistics() {
            return new RequestStatistics(
                    0, 0, Duration.ZERO, Duration.ZERO, 0, RequestStatistics.NONE.rejected(), routeTable);
        }

        @Override
        public boolean isServerTask(Runnable task) {
            return false;
        }

        @Override
        public int getQueueSizeAdjustment() {
            return 0;
        }

        @Override
        public long getRejectedCount(RejectionReason reason) {
            return 0;
        }

        @Override
        public Map<Thread, RouteKey> getRoutesByThread() {
            return Map.of();
        }
    }
}
