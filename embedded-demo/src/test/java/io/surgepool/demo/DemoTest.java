package io.surgepool.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.surgepool.config.Setting;
import io.surgepool.tomcat.ManagedExecutor;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DemoTest {
    @AutoClose
    private Demo demo;

    @BeforeEach
    void startDemo() throws Exception {
        demo = new Demo(0, Setting.UNBOUNDED);
        demo.start();
    }

    @Test
    void eachTargetRunsOnItsOwnExecutorWithDefaultSettings() {
        LoadGenerator generator = demo.getLoadGenerator();
        for (Route route : Route.values()) {
            assertThat(TestHttpClient.get(generator.surgepool.getAddress(route)).body())
                    .startsWith("Served by surgepool-");
            assertThat(TestHttpClient.get(generator.stock.getAddress(route)).body())
                    .startsWith("Served by stock-");
        }
        assertThat(generator.stock.executor.getMaxThreads()).isEqualTo(generator.surgepool.executor.getMaxThreads());
        assertThat(((ManagedExecutor) generator.surgepool.executor)
                        .givenSettings()
                        .toText())
                .containsOnlyKeys("namePrefix");
        assertThat(TestHttpClient.get(demo.getPageAddress().resolve("status?view=json"))
                        .body())
                .contains("\"service\":\"Surgepool\"");
    }

    @Test
    void crossOriginRequestCannotStartLoad() {
        String header = SameOriginValve.API_HEADER;
        URI spike = demo.getPageAddress().resolve("api/run/spike");
        var form = TestHttpClient.send("POST", spike).join();
        var preflight = TestHttpClient.send("OPTIONS", spike, "Access-Control-Request-Headers", header)
                .join();
        var otherHost = TestHttpClient.send("POST", spike, header, "1", "Host", "other.invalid")
                .join();
        var image = TestHttpClient.get(demo.getPageAddress().resolve("/api/state"));

        assertThat(List.of(form, preflight, otherHost, image))
                .extracting(HttpResponse::statusCode)
                .containsOnly(403);
        assertThat(callApi("GET", "run/spike").statusCode()).isEqualTo(404);
        assertThat(callApi("POST", "run/flood").statusCode()).isEqualTo(404);
        assertThat(demo.getLoadGenerator().pollState().runs()).isEmpty();
    }

    @Test
    void oneScenarioRunsAtATimeAndAnEarlyStopIsReported() {
        assertThat(callApi("POST", "run/database").statusCode()).isEqualTo(200);
        assertThat(callApi("POST", "run/spike").statusCode()).isEqualTo(409);
        awaitRun(run -> run.stock().affected().sent() > 0);
        callApi("POST", "stop");

        ScenarioRun.Progress run = awaitRun(progress -> progress.phase() == ScenarioRun.Phase.FINISHED);
        assertThat(run.summary()).startsWith("Slow database, stopped early after ");
        assertThat(run.endTime()).isGreaterThanOrEqualTo(run.startTime());
        assertThat(run.stock().affected().sent())
                .isEqualTo(run.surgepool().affected().sent());
    }

    @Test
    void otherRoutesSurviveAHungRouteOnlyOnSurgepool() throws Exception {
        ScenarioRun.Progress run = runScenario(Scenario.HUNG);

        // On an idle machine the stock executor serves about 17% and Surgepool all.
        assertThat(run.stock().others().served())
                .isLessThan(run.stock().others().sent() / 4);
        assertThat(run.surgepool().others().served())
                .isGreaterThan(run.surgepool().others().sent() / 2);
        assertThat(run.summary())
                .startsWith(("Hung route: of 400 requests to routes other than /quotes, Surgepool served %d"
                                + " in time and the stock executor %d; of 1,200 to /quotes")
                        .formatted(
                                run.surgepool().others().served(),
                                run.stock().others().served()));
    }

    @Test
    void slowDatabaseKeepsItsGoodputOnlyOnSurgepool() throws Exception {
        ScenarioRun.Progress run = runScenario(Scenario.DATABASE);

        // The database can complete 600 queries during the scenario.
        assertThat(run.stock().affected().served()).isLessThan(100);
        assertThat(run.surgepool().affected().served()).isGreaterThan(150);
        assertThat(run.surgepool().others().served())
                .isGreaterThan(2 * run.stock().others().served());
    }

    private ScenarioRun.Progress runScenario(Scenario scenario) throws InterruptedException {
        for (int second = 0; second < 3; second++) {
            demo.getLoadGenerator().awaitNextSample();
        }
        callApi("POST", "run/" + scenario);
        return awaitRun(run -> run.phase() == ScenarioRun.Phase.FINISHED);
    }

    private ScenarioRun.Progress awaitRun(Predicate<ScenarioRun.Progress> condition) {
        return TestHttpClient.awaitCondition()
                .until(
                        () -> new Gson()
                                .fromJson(callApi("GET", "state").body(), PageServlet.PageState.class)
                                .load()
                                .runs()
                                .getLast(),
                        condition);
    }

    private HttpResponse<String> callApi(String method, String path) {
        return TestHttpClient.send(
                        method, demo.getPageAddress().resolve("api/" + path), SameOriginValve.API_HEADER, "1")
                .join();
    }
}
