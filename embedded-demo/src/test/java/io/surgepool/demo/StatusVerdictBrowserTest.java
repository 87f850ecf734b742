package io.surgepool.demo;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.openqa.selenium.Keys;

/** The real page on stubbed statistics: every headline state, and the route table at scale. */
class StatusVerdictBrowserTest {
    @AutoClose
    private static final Browser BROWSER = new Browser();

    private static TestApplication application;
    private static JsonObject realStatus;

    @BeforeAll
    static void startServer(@TempDir Path baseDirectory) throws Exception {
        application = new TestApplication(baseDirectory);
        realStatus = TestHttpClient.parseJson(TestHttpClient.get(application.getAdminUri("/shop/status?view=json")));
    }

    @AfterAll
    static void stopServer() throws Exception {
        application.close();
    }

    static Stream<Arguments> listStates() {
        String hungRoute = "running: 150, oldestRunningMillis: 9000";
        String busyRoute = "running: 12, limit: 12, waiting: 40, oldestRunningMillis: 90, completed: ++";
        return Stream.of(
                createCase("healthy", "{}", "is healthy 0 of 200 threads busy; nothing is waiting"),
                createCase("healthy", withRoutes("{running: 5, oldestRunningMillis: 50000}"), "is healthy"),
                createCase("stopped", "{statistics: null, instanceId: null}", "Pool “web” is stopped"),
                createCase("no-connector", "{connectors: []}", "No connector runs on Surgepool"),
                createCase("thread-start-failure", "{statistics: {failedThreadStarts: ++}}", "cannot start threads"),
                createCase("saturated", "{statistics: {busyThreads: 200, completed: ++}}", "has no free thread"),
                createCase("stuck", "{statistics: {busyThreads: 2, stuckThreads: 2}}", "has 2 stuck threads"),
                createCase(
                        "full",
                        "{statistics: {busyThreads: 200, queued: 7, completed: ++}}",
                        "is full and requests are waiting.*7 waiting.*maxQueueWait is off"),
                createCase(
                        "rejecting",
                        "{statistics: {busyThreads: 200, completed: ++, shed: ++}}",
                        "is rejecting requests.*Rejected per second"),
                createCase(
                        "pool-hung",
                        "{statistics: {busyThreads: 200, oldestRunningMillis: 9000, shed: ++}}",
                        "Pool “web” is hung.*has run for 9 s"),
                createCase(
                        "recovered",
                        "{statistics: {queueWait: {p99Millis: 400, maxMillis: 900}}}",
                        "has recovered.*waited up to 900 ms"),
                createCase(
                        "recovered",
                        "{statistics: {shed: 500, runTime: {maxMillis: 8000}}}",
                        "has recovered.*a task ran for 8 s"),
                createCase(
                        "route-hung",
                        withRoutes("{" + hungRoute + ", limit: 150, limitSource: isolation, waiting: 9,"
                                + " rejected: {client-disconnected: ++}}"),
                        "GET /a is hung in pool “web” 150 running, the oldest for 9 s; 9 waiting.*client-disconnected"
                                + ".*limits it to 150 concurrent requests \\(routeIsolation\\).*No other route is waiting"),
                createCase("route-hung", withRoutes("{" + hungRoute + "}"), "is hung.*Surgepool is not limiting it"),
                createCase(
                        "route-limited",
                        withRoutes("{" + busyRoute + ", limitSource: adaptive}", "{template: '/b', waiting: 2}"),
                        "GET /a is at its limit.*\\(adaptiveLimit\\).*Other routes have 2 requests waiting"),
                createCase(
                        "route-limited",
                        withRoutes("{" + busyRoute + ", limitSource: configured, application: '/shop'}"),
                        "GET /shop/a is at its limit.*12 concurrent requests \\(routeLimits\\)"),
                createCase(
                        "more-routes",
                        withRoutes(IntStream.range(0, 5)
                                .mapToObj(i -> "{" + busyRoute + ", limitSource: adaptive, template: '/" + i + "'}")
                                .toArray(String[]::new)),
                        "2 more routes of pool “web”"));
    }

    @ParameterizedTest
    @MethodSource("listStates")
    void headlineDescribesState(String state, String poolPatch, String expectedPattern) {
        openPage(poolPatch);

        // A stall shows only from the second poll, so an earlier "healthy" would prove nothing.
        TestHttpClient.awaitCondition().until(() -> BROWSER.countRequests("?view=json") >= 3);
        BROWSER.awaitText(".verdict[data-state='" + state + "']", expectedPattern);
        BROWSER.assertNoErrors();
    }

    @Test
    void poolsWithOneNameGetDistinctHeadlines() {
        openPage("{service: A}", "{service: B, statistics: null, instanceId: null}", "{service: B}");

        BROWSER.awaitText(
                ".verdict h2",
                "Pool “web” in Service “B” \\(1\\) is stopped Pool “web” in Service “A” is healthy"
                        + " Pool “web” in Service “B” \\(2\\) is healthy");
    }

    @Test
    void endedHangIsReportedUntilThePoolRestarts() {
        openPage("{statistics: {busyThreads: 200, oldestRunningMillis: 9000, shed: ++}}");
        BROWSER.awaitText(".verdict", "is hung");
        BROWSER.awaitText(".report-status", "Read at");

        application.stub.setPools(realStatus, "{}");
        BROWSER.awaitText(".verdict", "has recovered.*Last reported at .*pool “web” is hung");

        application.stub.setPools(realStatus, "{instanceId: restarted}");
        BROWSER.awaitText(".verdict", "is healthy");
        assertThat(BROWSER.getText(".report-status")).doesNotContain("Read at");
    }

    @Test
    void routeTableFiltersSortsAndExpandsHundredsOfRoutesByKeyboard() {
        String markup = "/<b>x</b>/" + "long".repeat(40);
        openPage(withRoutes(Stream.concat(
                        IntStream.range(0, 499).mapToObj(i -> "{template: '/r" + i + "', completed: " + i + "}"),
                        Stream.of("{template: '" + markup + "', running: 4, waiting: 3, limit: 4, completed: 0,"
                                + " limitSource: configured, rejected: {queue-timeout: 1234}}"))
                .toArray(String[]::new)));
        BROWSER.awaitText(".route-count", "12 of 500 routes");
        assertThat(BROWSER.getText(".routes tbody tr:first-child"))
                .contains("GET " + markup, "limited 4 3 4 routeLimits", "1,234 queue-timeout");
        assertThat(BROWSER.countElements("b")).isZero();
        BROWSER.assertFitsAllWidths();

        BROWSER.typeKeys(".routes input", " R49");
        BROWSER.awaitText(".route-count", "10 of 500 routes");
        BROWSER.pressKeys(Keys.TAB, "Most c");
        BROWSER.awaitText(".routes tbody tr:first-child", "GET /r498");
        BROWSER.typeKeys(".routes input", Keys.BACK_SPACE.toString().repeat(4));
        BROWSER.pressKeys(Keys.TAB, Keys.TAB, Keys.ENTER);
        BROWSER.awaitText(".route-count", "500 of 500 routes");
        BROWSER.awaitMoreRequests("?view=json", 2);
        assertThat(BROWSER.getText(":focus")).isEqualTo("Show the first 12");
        BROWSER.assertNoErrors();
    }

    private static Arguments createCase(String state, String poolPatch, String expectedPattern) {
        return argumentSet(state + ": " + expectedPattern, state, poolPatch, expectedPattern);
    }

    private static String withRoutes(String... routes) {
        return Stream.of(routes).collect(joining(",", "{statistics: {requests: {routes: [", "]}}}"));
    }

    private static void openPage(String... poolPatches) {
        application.stub.setPools(realStatus, poolPatches);
        BROWSER.openPage(application.getAdminUri("/shop/status"));
    }
}
