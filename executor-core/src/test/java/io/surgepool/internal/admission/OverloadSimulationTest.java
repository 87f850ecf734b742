package io.surgepool.internal.admission;

import static io.surgepool.internal.admission.Handlers.SIGMA;
import static io.surgepool.internal.admission.Handlers.createDelay;
import static io.surgepool.internal.admission.Handlers.switchAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Settings;
import io.surgepool.internal.admission.Handlers.Cpu;
import io.surgepool.internal.admission.Handlers.Database;
import io.surgepool.internal.admission.Simulation.Traffic;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** More requests arrive than a resource can serve. Clients disconnect after 1 s unless a test says otherwise. */
@ParameterizedClass(name = "seed {0}, incident at {1} s")
@CsvSource({"1, 0", "3, 10"})
class OverloadSimulationTest {
    private static final double DATABASE_CAPACITY = 125;

    @RegisterExtension
    final LimitLogCapture log = new LimitLogCapture();

    @Parameter(0)
    long seed;

    @Parameter(1)
    double start;

    @ParameterizedTest
    @ValueSource(ints = {3, 10})
    void overloadedThreadsKeepTheirGoodput(int loadFactor) {
        Simulation simulation = Simulation.create(seed, 16);
        Traffic traffic = overload(simulation.addRoute("/a", createDelay(simulation, 0.08)), 200, loadFactor);
        simulation.runUntil(start + 20);

        assertThat(traffic.getGoodput(start + 3, start + 20)).isGreaterThan(0.95 * 200);
        assertThat(traffic.getLatency(99, start + 3, start + 19)).isLessThan(3 * 0.08);
    }

    @Test
    void plainPoolHasNoGoodputInTheSameOverload() {
        Simulation simulation = Simulation.createFifo(seed, 200);
        Traffic traffic = overload(simulation.addRoute("/a", createDatabase(simulation)), DATABASE_CAPACITY, 3);
        simulation.runUntil(start + 20);

        assertThat(traffic.getGoodput(start + 5, start + 20)).isZero();
    }

    @Test
    void retryStormEndsWithItsTrigger() {
        Simulation simulation = Simulation.create(seed, 16);
        Simulation.Handler normal = createDelay(simulation, 0.08);
        Simulation.Handler slowFor5Seconds = switchAt(simulation, start + 5, createDelay(simulation, 0.8), normal);
        Traffic traffic = simulation
                .addRoute("/a", switchAt(simulation, start, normal, slowFor5Seconds))
                .withRetries(3)
                .addPoisson(150, 0, start + 20);
        simulation.runUntil(start + 21);

        assertThat(traffic.getGoodput(start + 8, start + 11)).isGreaterThan(0.9 * 150);
        assertThat(traffic.getServedShare(start + 15, start + 20)).isGreaterThan(0.99);
    }

    @ParameterizedTest
    @CsvSource({"3, 200, false", "10, 200, false", "3, 2147483647, false", "3, 200, true", "10, 200, true"})
    void databaseKeepsItsGoodputAndOtherRoutesStayFast(int loadFactor, int permitCount, boolean sharedBlocker) {
        Simulation simulation = Simulation.create(seed, permitCount);
        Traffic traffic = overload(
                simulation.addRoute("/a", createDatabase(simulation).withSharedBlocker(sharedBlocker)),
                DATABASE_CAPACITY,
                loadFactor);
        Traffic other = simulation.addRoute("/b", createDelay(simulation, 0.05)).addPoisson(100, 0, start + 20);
        simulation.runUntil(start + 20);

        assertThat(traffic.getGoodput(start + 5, start + 8)).isGreaterThan(0.9 * DATABASE_CAPACITY);
        assertThat(traffic.getGoodput(start + 5, start + 20)).isGreaterThan(0.95 * DATABASE_CAPACITY);
        assertThat(traffic.getLatency(99, start + 5, start + 19)).isLessThan(4 * 0.08);
        assertThat(other.getServedShare(0, start + 19)).isEqualTo(1);
        assertThat(other.getLatency(99, start, start + 19)).isLessThan(0.1);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 10})
    void cpuKeepsItsGoodput(int loadFactor) {
        Simulation simulation = Simulation.create(seed, 200);
        Traffic traffic = overload(simulation.addRoute("/a", new Cpu(simulation, 1, 0.025)), 40, loadFactor);
        simulation.runUntil(start + 20);

        assertThat(traffic.getGoodput(start + 5, start + 20)).isGreaterThan(0.9 * 40);
        assertThat(traffic.getLatency(99, start + 7, start + 19)).isLessThan(0.32);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void saturatedCpuIsLimitedBeforeThePoolFills(int coreCount) {
        Simulation simulation = Simulation.create(seed, 200);
        double capacity = 40 * coreCount;
        Traffic traffic = simulation
                .addRoute("/a", new Cpu(simulation, coreCount, 0.025))
                .addPoisson(capacity / 2, 0, 5)
                .addPoisson(3 * capacity, 5, 15);
        simulation.runUntil(15);

        assertThat(traffic.getGoodput(7.5, 10)).isGreaterThan(0.9 * capacity);
    }

    /** With no variance, queries complete in batches. */
    @ParameterizedTest
    @CsvSource({"100, 0.25", "190, 0.25", "100, 0", "190, 0"})
    void slowerQueriesAreLimitedBeforeThePoolFills(double rate, double sigma) {
        DoubleSummaryStatistics goodputShares = new DoubleSummaryStatistics();
        for (int run = 0; run < 10; run++) {
            Simulation simulation = Simulation.create(10 * seed + run, 200);
            Database database = new Database(simulation, 10, 0.08, sigma);
            Traffic traffic =
                    simulation.addRoute("/a", database).addPoisson(60, 0, 5).addPoisson(rate, 5, 20);
            simulation.schedule(5, () -> database.reconfigure(10, 0.4));
            simulation.runUntil(20);
            goodputShares.accept(traffic.getGoodput(11, 20) / (DATABASE_CAPACITY / 5));
        }

        assertThat(goodputShares.getAverage()).isGreaterThan(0.9);
        assertThat(goodputShares.getMin()).isGreaterThan(0.7);
    }

    @Test
    void limitNeedsNoDisconnects() {
        Simulation simulation = Simulation.create(
                seed, new AdmissionConfig(Settings.defaults().with("maxQueueWait", "500ms"), 200, 8192));
        Traffic traffic =
                overload(simulation.addRoute("/a", createDatabase(simulation)).withTimeout(1000), DATABASE_CAPACITY, 3);
        simulation.runUntil(start + 20);

        assertThat(traffic.getGoodput(start + 5, start + 20)).isGreaterThan(0.95 * DATABASE_CAPACITY);
        assertThat(traffic.getLatency(99, start + 5, start + 19)).isLessThan(4 * 0.08);
    }

    @ParameterizedTest
    @CsvSource({"375, 6, false", "100, 8, false", "375, 5, true", "100, 5, true"})
    void limitFollowsCapacityDownAndUp(double rate, double adaptationSeconds, boolean sharedBlocker) {
        Simulation simulation = Simulation.create(seed, 200);
        Database database = createDatabase(simulation).withSharedBlocker(sharedBlocker);
        Traffic traffic = simulation.addRoute("/a", database).addPoisson(rate, 0, 50);
        simulation.schedule(10, () -> database.reconfigure(2, 0.08));
        simulation.schedule(30, () -> database.reconfigure(10, 0.08));
        simulation.runUntil(50);

        assertThat(traffic.getGoodput(10 + adaptationSeconds, 30)).isGreaterThan(0.9 * DATABASE_CAPACITY / 5);
        assertThat(traffic.getGoodput(36, 50)).isGreaterThan(0.9 * Math.min(rate, DATABASE_CAPACITY));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 30})
    void routesThatShareABottleneckAllMakeProgress(int routeCount) {
        Simulation simulation = Simulation.create(seed, 200);
        Database database = createDatabase(simulation);
        List<Traffic> routes = IntStream.range(0, routeCount)
                .mapToObj(index -> overload(
                        simulation.addRoute("/r" + index, database),
                        DATABASE_CAPACITY / routeCount,
                        index == 0 ? 6 : 3))
                .toList();
        simulation.runUntil(start + 20);

        List<Double> goodputs = routes.stream()
                .map(route -> route.getGoodput(start + 5, start + 20))
                .toList();
        assertThat(goodputs.stream().reduce(0.0, Double::sum)).isGreaterThan(0.9 * DATABASE_CAPACITY);
        assertThat(goodputs).allMatch(goodput -> goodput > 0.5 * DATABASE_CAPACITY / routeCount);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.08, 0.3, 1})
    void overloadWithoutABottleneckKeepsItsThroughput(double runSeconds) {
        Simulation simulation = Simulation.create(seed, 200);
        double capacity = 200 / runSeconds;
        Traffic traffic = overload(
                simulation.addRoute("/a", createDelay(simulation, runSeconds)).withTimeout(1000), capacity, 1.5);
        simulation.runUntil(start + 20);

        assertThat(traffic.getGoodput(start + 3, start + 20)).isGreaterThan(0.95 * capacity);
    }

    @Test
    void clientWithALongTimeoutDoesNotStarveUnderLifo() {
        Simulation simulation = Simulation.create(seed, 16);
        overload(simulation.addRoute("/a", createDelay(simulation, 0.08)), 200, 3);
        Traffic longTimeout = simulation
                .addRoute("/a", createDelay(simulation, 0.08))
                .withTimeout(30)
                .addPoisson(20, start, start + 15);
        simulation.runUntil(start + 20);

        assertThat(longTimeout.getServedShare(start, start + 15)).isEqualTo(1);
        assertThat(longTimeout.getLatency(100, start, start + 15)).isLessThan(3);
    }

    @Test
    void limitIsLoggedOnceAndReleasedAfterTheOverload() {
        Simulation simulation = Simulation.create(seed, 200);
        overload(simulation.addRoute("/a", createDatabase(simulation)), DATABASE_CAPACITY, 3)
                .addPoisson(30, start + 20, start + 35);

        simulation.runUntil(start + 15);
        assertThat(simulation.getStatistics().routes().getFirst().limitSource()).isEqualTo(LimitSource.ADAPTIVE);
        simulation.runUntil(start + 35);

        assertThat(simulation.getStatistics().routes().getFirst().limitSource()).isEqualTo(LimitSource.NONE);
        assertThat(log.lines)
                .satisfiesExactly(
                        line -> assertThat(line).contains("\"GET /a\" is limited to", "adaptiveLimit", "requests/s"),
                        line -> assertThat(line).contains("\"GET /a\" is no longer limited"));
    }

    @Test
    void adaptiveLimitCanBeSwitchedOff() {
        Simulation simulation = Simulation.create(
                seed, new AdmissionConfig(Settings.defaults().with("adaptiveLimit", "false"), 200, 8192));
        overload(simulation.addRoute("/a", createDatabase(simulation)), DATABASE_CAPACITY, 3);
        simulation.runUntil(start + 10);

        assertThat(simulation.getStatistics().running()).isEqualTo(200);
    }

    private static Database createDatabase(Simulation simulation) {
        return new Database(simulation, 10, 0.08, SIGMA);
    }

    private Traffic overload(Traffic traffic, double capacity, double loadFactor) {
        return traffic.addPoisson(capacity / 2, 0, start).addPoisson(capacity * loadFactor, start, start + 20);
    }
}
