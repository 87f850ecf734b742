package io.surgepool.internal.admission;

import static io.surgepool.internal.admission.Handlers.createDelay;
import static io.surgepool.internal.admission.Handlers.switchAt;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.internal.admission.Handlers.Cpu;
import io.surgepool.internal.admission.Handlers.Database;
import io.surgepool.internal.admission.Simulation.Handler;
import io.surgepool.internal.admission.Simulation.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On a workload that a plain FIFO pool serves in time, the policies must cost nothing. */
class HealthyLoadSimulationTest {
    private static final double DURATION = 15;
    private static final int WORKLOAD_COUNT = Integer.getInteger("workloadCount", 300);

    @RegisterExtension
    final LimitLogCapture log = new LimitLogCapture();

    @Test
    void servesAsMuchAsAPlainPoolOnGeneratedWorkloads() {
        Map<Integer, Double> shortfallsBySeed = new TreeMap<>();
        int comparedCount = 0;
        // In workload 725, a limit without a baseline costs a third of the throughput until its first round ends.
        for (int seed : IntStream.concat(IntStream.range(0, WORKLOAD_COUNT), IntStream.of(725))
                .distinct()
                .toArray()) {
            int permitCount = List.of(8, 16, 50, 200).get(seed % 4);
            List<Traffic> plain = runGenerated(Simulation.createFifo(seed, permitCount), seed, permitCount);
            if (plain.stream().noneMatch(traffic -> traffic.getServedShare(0, DURATION) < 0.99)) {
                comparedCount++;
                List<Traffic> actual = runGenerated(Simulation.create(seed, permitCount), seed, permitCount);
                double shortfall = 1 - (double) countServed(actual) / countServed(plain);
                if (shortfall > 0.005) {
                    shortfallsBySeed.put(seed, shortfall);
                }
            }
        }
        assertThat(comparedCount).isGreaterThan(WORKLOAD_COUNT * 2 / 3);
        // In a nearly full pool, a new route of long requests is held back like a hung one until its first completion.
        assertThat(shortfallsBySeed)
                .hasSizeLessThanOrEqualTo(comparedCount / 100)
                .allSatisfy((_, shortfall) -> assertThat(shortfall).isLessThan(0.1));
    }

    @ParameterizedTest
    @CsvSource({"0.5, 0.05", "0.5, 1", "1.5, 0.05", "1.5, 0.5", "1.5, 1", "3, 0.05", "3, 0.5"})
    void backEndBecomesSlowerAtEveryConcurrency(double runSeconds, double sigma) {
        assertAsGoodAsPlainPool(simulation -> simulation
                .addRoute(
                        "/a",
                        switchAt(
                                simulation,
                                5,
                                createDelay(simulation, 0.05),
                                createDelay(simulation, runSeconds, sigma)))
                .withTimeout(3 * runSeconds)
                .addPoisson(150 / runSeconds, 0, DURATION));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 1.5})
    void backEndBecomesSlowerWhileOtherRequestsSaturateTheCpu(double runSeconds) {
        // The saturation starts an experiment, which delays some requests.
        assertAsGoodAsPlainPool(1.5, simulation -> {
            simulation.setCpuSaturated(true);
            return simulation
                    .addRoute(
                            "/a",
                            switchAt(simulation, 5, createDelay(simulation, 0.05), createDelay(simulation, runSeconds)))
                    .withTimeout(3 * runSeconds)
                    .addPoisson(150 / runSeconds, 0, DURATION);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void burstAtABottleneckCompletesWithinTheClientTimeout(boolean cpuBound) {
        assertAsGoodAsPlainPool(simulation -> simulation
                .addRoute("/a", cpuBound ? new Cpu(simulation, 2, 0.016) : new Database(simulation, 10, 0.08, 0.25))
                .withTimeout(4)
                .addPoisson(60, 0, DURATION)
                .addBurst(300, 5, 1));
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "2, 0, 0", "60, 0, 0", "0, 0.02, 0", "0, 0, 0.05"})
    void longPollsOnOneConditionBecomeLonger(double outlierSeconds, double writeSeconds, double unparkedShare) {
        assertAsGoodAsPlainPool(simulation -> {
            Object condition = new Object();
            SplittableRandom random = new SplittableRandom(1);
            Handler delay = switchAt(simulation, 5, createDelay(simulation, 0.1), createDelay(simulation, 1.5, 0.8));
            simulation
                    .addRoute("/poll", createDelay(simulation, outlierSeconds, 0))
                    .addBurst(1, 4.9, 0);
            return simulation
                    .addRoute("/poll", (request, onCompletion) -> {
                        request.blocker = random.nextDouble() < unparkedShare ? null : condition;
                        delay.start(request, () -> {
                            request.blocker = null;
                            simulation.schedule(writeSeconds, onCompletion);
                        });
                    })
                    .withTimeout(10)
                    .addPoisson(100, 0, DURATION);
        });
    }

    @Test
    void mixedLatenciesOnOneRoute() {
        assertAsGoodAsPlainPool(simulation -> simulation
                .addRoute(
                        "/a",
                        (request, onCompletion) ->
                                simulation.schedule(request.variate > 0.5 ? 0.5 : 0.002, onCompletion))
                .addPoisson(900, 0, DURATION));
    }

    @Test
    void longPollsBesideShortRequests() {
        assertAsGoodAsPlainPool(simulation -> {
            simulation.addRoute("/short", createDelay(simulation, 0.01)).addPoisson(200, 0, DURATION);
            return simulation
                    .addRoute("/poll", createDelay(simulation, 6))
                    .withTimeout(30)
                    .addClosedLoop(150, DURATION);
        });
    }

    @Test
    void coldJvmSpeedsUp() {
        assertAsGoodAsPlainPool(simulation -> simulation
                .addRoute(
                        "/a",
                        (request, onCompletion) -> simulation.schedule(
                                request.scale(0.02 + 2 * Math.exp(-simulation.getTime()), 0.5), onCompletion))
                .withTimeout(10)
                .addPoisson(200, 0, DURATION));
    }

    @Test
    void processIsPaused() {
        assertAsGoodAsPlainPool(simulation -> {
            simulation.addPause(4, 0.7);
            simulation.addPause(8, 2);
            return simulation
                    .addRoute("/a", new Database(simulation, 40, 0.05, 0.25))
                    .withTimeout(5)
                    .addPoisson(500, 0, DURATION);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"/outer", "/inner"})
    void requestCallsItsOwnServer(String calledRoute) {
        assertAsGoodAsPlainPool(simulation -> {
            Traffic inner = simulation.addRoute(calledRoute, createDelay(simulation, 0.2));
            return simulation
                    .addRoute("/outer", (_, onCompletion) -> inner.send(_ -> onCompletion.run()))
                    .addPoisson(300, 0, DURATION);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 400})
    void closedLoopClientsOnATinyCpuBoundHandler(int clientCount) {
        assertAsGoodAsPlainPool(simulation ->
                simulation.addRoute("/a", new Cpu(simulation, 2, 40e-6)).addClosedLoop(clientCount, 2));
    }

    @Test
    void closedLoopClientsOnADatabase() {
        assertAsGoodAsPlainPool(simulation -> simulation
                .addRoute("/a", new Database(simulation, 10, 0.08, 0.25))
                .withTimeout(10)
                .addClosedLoop(300, DURATION));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void burstOfThreeAndAHalfTimesThePermits(boolean withOtherRoute) {
        assertAsGoodAsPlainPool(simulation -> {
            simulation
                    .addRoute("/other", createDelay(simulation, 0.01))
                    .addPoisson(10, 0, withOtherRoute ? DURATION : 0);
            return simulation
                    .addRoute("/a", createDelay(simulation, 1, 0))
                    .withTimeout(10)
                    .addBurst(700, 3, 0.1);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "4, 0.01, false",
        "16, 2, false",
        "200, 0.1, false",
        "200, 3, false",
        "4, 0.01, true",
        "200, 0.1, true",
        "200, 3, true"
    })
    void requestsThatWaitForEachOtherGetEveryPermit(int permitCount, double arrivalSeconds, boolean afterOtherRoute) {
        Simulation simulation = Simulation.create(1, permitCount);
        simulation.addRoute("/other", createDelay(simulation, 0.01)).addBurst(afterOtherRoute ? 1 : 0, 0, 0);
        List<Runnable> blocked = new ArrayList<>();
        Handler barrier = (_, onCompletion) -> {
            blocked.add(onCompletion);
            if (blocked.size() == permitCount) {
                blocked.forEach(each -> simulation.schedule(0, each));
            }
        };
        Traffic traffic = simulation
                .addRoute("/barrier", barrier)
                .withTimeout(arrivalSeconds + 1.5)
                .addBurst(permitCount, 0.2, arrivalSeconds);
        simulation.runUntil(10);

        assertThat(traffic.countServed(0, 10)).isEqualTo(permitCount);
    }

    private void assertAsGoodAsPlainPool(Function<Simulation, Traffic> workload) {
        assertAsGoodAsPlainPool(1.1, workload);
    }

    private void assertAsGoodAsPlainPool(double maxP99Ratio, Function<Simulation, Traffic> workload) {
        for (long seed = 1; seed <= 2; seed++) {
            Traffic expected = run(Simulation.createFifo(seed, 200), workload);
            Traffic actual = run(Simulation.create(seed, 200), workload);

            assertThat(expected.getServedShare(0, DURATION)).isGreaterThan(0.9);
            assertThat((double) actual.countServed(0, DURATION))
                    .isGreaterThan(0.995 * expected.countServed(0, DURATION));
            assertThat(actual.getLatency(99, 0, DURATION))
                    .isLessThan(maxP99Ratio * expected.getLatency(99, 0, DURATION));
        }
    }

    private static Traffic run(Simulation simulation, Function<Simulation, Traffic> workload) {
        Traffic traffic = workload.apply(simulation);
        simulation.runUntil(2 * DURATION);
        return traffic;
    }

    private static long countServed(List<Traffic> routes) {
        return routes.stream()
                .mapToLong(traffic -> traffic.countServed(0, DURATION))
                .sum();
    }

    /** Up to six routes use 20 to 95% of the permits, with late starts, slowdowns, bursts, bottlenecks and pauses. */
    private static List<Traffic> runGenerated(Simulation simulation, long seed, int permitCount) {
        SplittableRandom random = new SplittableRandom(~seed);
        int routeCount = random.nextInt(1, 7);
        double remainingDemand = permitCount * random.nextDouble(0.2, 0.95);
        List<Traffic> routes = new ArrayList<>();
        for (int i = 0; i < routeCount; i++) {
            double demand = remainingDemand * (i == routeCount - 1 ? 1 : random.nextDouble(0.05, 0.7));
            remainingDemand -= demand;
            double runSeconds = Math.max(demand / 300, Math.exp(random.nextDouble(Math.log(0.005), Math.log(2))));
            double sigma = random.nextDouble(0, 0.8);
            Handler handler = switch (random.nextInt(4)) {
                case 0 -> new Database(simulation, (int) (demand * random.nextDouble(1.1, 2)) + 1, runSeconds, sigma);
                case 1 ->
                    switchAt(
                            simulation,
                            random.nextDouble(DURATION),
                            createDelay(simulation, runSeconds / 10, sigma),
                            createDelay(simulation, runSeconds, sigma));
                default -> createDelay(simulation, runSeconds, sigma);
            };
            Traffic traffic = simulation
                    .addRoute("/app" + random.nextInt(2), "/r" + i, handler)
                    .withTimeout(Math.max(1, runSeconds * random.nextDouble(5, 20)))
                    .addPoisson(
                            demand / runSeconds,
                            random.nextInt(3) == 0 ? random.nextDouble(DURATION / 2) : 0,
                            DURATION);
            if (random.nextInt(5) == 0) {
                traffic.addBurst(random.nextInt(permitCount), random.nextDouble(DURATION - 1), 0.1);
            }
            routes.add(traffic);
        }
        if (random.nextInt(4) == 0) {
            simulation.addPause(random.nextDouble(DURATION), random.nextDouble(0.5));
        }
        simulation.runUntil(2 * DURATION);
        return routes;
    }
}
