package io.surgepool.internal.admission;

import static io.surgepool.internal.admission.Handlers.HANG;
import static io.surgepool.internal.admission.Handlers.createDelay;
import static io.surgepool.internal.admission.Handlers.switchAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Settings;
import io.surgepool.internal.admission.Simulation.Handler;
import io.surgepool.internal.admission.Simulation.Traffic;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Routes hang or slow down. Healthy requests take 50 ms, and their p99 is 85 ms. */
@ParameterizedClass(name = "seed {0}, incident at {1} s")
@CsvSource({"1, 0", "3, 5", "4, 5"})
class IsolationSimulationTest {
    private static final double NORMAL_P99 = 0.085;

    @RegisterExtension
    final LimitLogCapture log = new LimitLogCapture();

    @Parameter(0)
    long seed;

    @Parameter(1)
    double start;

    private Simulation simulation;

    @ParameterizedTest
    @CsvSource({"200, 100, 8", "200, 100, 1e9", "200, 1500, 8", "200, 1500, 1e9", "32, 50, 8", "32, 50, 1e9"})
    void otherRouteIsServed(int permitCount, double rate, double slowSeconds) {
        simulation = Simulation.create(seed, permitCount);
        addFailingRoute("/", "/a", rate, createDelay(simulation, slowSeconds, 0.05));

        assertServedThroughout(addHealthyRoute("/", Math.min(rate, 100), 0));
    }

    @Test
    void isolationCanBeSwitchedOff() {
        simulation = Simulation.create(
                seed, new AdmissionConfig(Settings.defaults().with("routeIsolation", "false"), 200, 8192));
        addFailingRoute("/", "/a", 100, HANG);
        simulation.runUntil(start + 5);

        assertThat(simulation.getStatistics().running()).isEqualTo(200);
    }

    @Test
    void plainPoolServesNoOtherRoute() {
        simulation = Simulation.createFifo(seed, 200);
        addFailingRoute("/", "/a", 100, HANG);
        Traffic healthy = addHealthyRoute("/", 100, 0);
        simulation.runUntil(start + 21);

        assertThat(healthy.getServedShare(start + 5, start + 20)).isZero();
    }

    @Test
    void routeWithHalfOfTheLoadKeepsItsPermits() {
        simulation = Simulation.create(seed, 200);
        addFailingRoute("/", "/a", 100, HANG);

        assertServedThroughout(addHealthyRoute("/", 2000, 0));
    }

    @ParameterizedTest
    @CsvSource({"3, /", "50, /", "50, /legacy"})
    void severalRoutesHang(int routeCount, String application) {
        simulation = Simulation.create(seed, 200);
        for (int i = 0; i < routeCount; i++) {
            addFailingRoute(application, "/r" + i, 300.0 / routeCount, HANG);
        }

        assertServedThroughout(addHealthyRoute("/", 100, 0));
    }

    @Test
    void partlyHungRouteIsIsolated() {
        simulation = Simulation.create(seed, 200);
        Handler normal = createDelay(simulation, 0.05);
        addFailingRoute(
                "/",
                "/a",
                200,
                (request, onCompletion) -> (request.variate > 1 ? HANG : normal).start(request, onCompletion));

        assertServedThroughout(addHealthyRoute("/", 100, 0));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 50})
    void routeThatIsFirstUsedAfterTheHangIsServed(double rate) {
        simulation = Simulation.create(seed, 200);
        addFailingRoute("/", "/a", 100, HANG);

        assertServedThroughout(addHealthyRoute("/", rate, start + 8));
    }

    @Test
    void otherApplicationIsServedAfterEveryRouteOfOneHasHung() {
        simulation = Simulation.create(seed, 200);
        for (int i = 0; i < 300; i++) {
            addFailingRoute("/legacy", "/r" + i, 0.5, HANG);
        }

        assertServedThroughout(addHealthyRoute("/shop", 2, start + 10));
    }

    @Test
    void hungRouteOnUncappedVirtualThreadsLeavesConnections() {
        simulation = Simulation.create(seed, new AdmissionConfig(Settings.defaults(), Integer.MAX_VALUE, 1000));
        addFailingRoute("/", "/a", 100, HANG);
        assertServedThroughout(addHealthyRoute("/", 100, 0));

        assertThat(simulation.getStatistics().running()).isBetween(700, 800);
    }

    @Test
    void hangIsReportedWithItsFigures() {
        simulation = Simulation.create(seed, 200);
        addFailingRoute("/", "/a", 100, HANG);
        addHealthyRoute("/", 100, 0);
        simulation.runUntil(start + 15);

        assertThat(simulation.getStatistics().routes().getFirst().limitSource()).isEqualTo(LimitSource.ISOLATION);
        assertThat(log.lines)
                .singleElement()
                .asString()
                .contains("\"GET /a\" is limited to", "routeIsolation", "ms old");
    }

    private void addFailingRoute(String application, String template, double rate, Handler failure) {
        simulation
                .addRoute(application, template, switchAt(simulation, start, createDelay(simulation, 0.05), failure))
                .addPoisson(rate, 0, start + 20);
    }

    private Traffic addHealthyRoute(String application, double rate, double from) {
        return simulation
                .addRoute(application, "/healthy", createDelay(simulation, 0.05))
                .addPoisson(rate, from, start + 20);
    }

    private void assertServedThroughout(Traffic healthy) {
        simulation.runUntil(start + 21);
        assertThat(healthy.getServedShare(start, start + 20)).isGreaterThanOrEqualTo(0.995);
        assertThat(healthy.getLatency(99, start, start + 20)).isLessThan(2 * NORMAL_P99);
    }
}
