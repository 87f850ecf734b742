package io.surgepool.demo;

import io.surgepool.demo.ScenarioRun.Phase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An open-loop load generator: it sends both executors the same requests at the same times, and takes a sample each
 * second. One thread runs the ticks; this object's monitor guards all state, that of the targets and runs included.
 *
 * <p>The load is bounded: one scenario runs at a time, and the baseline load stops when nothing polls the state.
 */
final class LoadGenerator implements AutoCloseable {
    private static final int TICK_MILLIS = 10;
    private static final int TICKS_PER_SECOND = 1000 / TICK_MILLIS;
    private static final int IDLE_TIMEOUT_TICKS = 10 * TICKS_PER_SECOND;
    private static final int MAX_SAMPLES = 60;
    private static final int MAX_RUNS = 10;

    record Sample(long time, LoadTarget.Sample stock, LoadTarget.Sample surgepool) {}

    /** Both lists are in order of time. */
    record State(List<ScenarioRun.Progress> runs, List<Sample> samples) {}

    final LoadTarget stock;
    final LoadTarget surgepool;
    private final Thread tickThread = new Thread(this::runTickLoop, "load-generator");
    private final Deque<Sample> samples = new ArrayDeque<>();
    private final Deque<ScenarioRun> runs = new ArrayDeque<>();

    /** Requests that are due, multiplied by {@code TICKS_PER_SECOND}. */
    private final Map<Route, Integer> requestCredits = new EnumMap<>(Route.class);

    private @Nullable Scenario appliedFault;
    private long tickCount;
    private long idleAtTick;

    LoadGenerator(LoadTarget stock, LoadTarget surgepool) {
        this.stock = stock;
        this.surgepool = surgepool;
    }

    void start() throws IOException {
        stock.warmUp();
        surgepool.warmUp();
        tickThread.start();
    }

    /** Returns false if a scenario is still running. */
    synchronized boolean tryStartScenario(Scenario scenario) {
        if (findActiveRun() != null) {
            return false;
        }
        appendBounded(runs, new ScenarioRun(scenario), MAX_RUNS);
        return true;
    }

    synchronized void endIncident() {
        ScenarioRun run = findActiveRun();
        if (run != null) {
            run.endIncident();
        }
    }

    /** Returns the last minute, and extends the baseline load by the idle timeout. */
    synchronized State pollState() {
        idleAtTick = tickCount + IDLE_TIMEOUT_TICKS;
        return new State(runs.stream().map(ScenarioRun::getProgress).toList(), List.copyOf(samples));
    }

    /** Like {@link #pollState}, but first waits for a new sample. */
    synchronized State awaitNextSample() throws InterruptedException {
        idleAtTick = tickCount + IDLE_TIMEOUT_TICKS;
        long second = tickCount / TICKS_PER_SECOND;
        while (tickCount / TICKS_PER_SECOND == second) {
            wait();
        }
        return pollState();
    }

    private @Nullable ScenarioRun findActiveRun() {
        return runs.isEmpty() || runs.getLast().getPhase() == Phase.FINISHED ? null : runs.getLast();
    }

    private void runTickLoop() {
        try (NioHttpClient client = new NioHttpClient()) {
            long dueNanos = System.nanoTime();
            while (!Thread.currentThread().isInterrupted()) {
                dueNanos += TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);
                client.processUntil(dueNanos);
                if (System.nanoTime() - dueNanos > NioHttpClient.TIMEOUT.toNanos()) {
                    // The process was suspended. Sending the missed requests now would be an unplanned spike.
                    dueNanos = System.nanoTime();
                }
                runTick(client, dueNanos);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void runTick(NioHttpClient client, long dueNanos) {
        ScenarioRun run = findActiveRun();
        ScenarioRun incident = run != null && run.getPhase() == Phase.INCIDENT ? run : null;
        applyFault(incident == null ? null : incident.scenario);
        if (run != null || tickCount < idleAtTick) {
            for (Route route : Route.values()) {
                sendDueRequests(client, dueNanos, route, incident);
            }
        }
        if (run != null) {
            run.advanceTime(TICK_MILLIS, stock.hasBacklog() || surgepool.hasBacklog());
        }
        stock.sampleGauges();
        surgepool.sampleGauges();
        if (++tickCount % TICKS_PER_SECOND == 0) {
            Sample sample = new Sample(System.currentTimeMillis(), stock.takeSample(), surgepool.takeSample());
            appendBounded(samples, sample, MAX_SAMPLES);
            notifyAll();
        }
    }

    private synchronized void applyFault(@Nullable Scenario scenario) {
        if (scenario != appliedFault) {
            appliedFault = scenario;
            stock.application.setFault(scenario);
            surgepool.application.setFault(scenario);
        }
    }

    private void sendDueRequests(NioHttpClient client, long dueNanos, Route route, @Nullable ScenarioRun incident) {
        int requestsPerSecond = incident != null && incident.scenario.route == route
                ? incident.scenario.requestsPerSecond
                : Scenario.BASELINE_REQUESTS_PER_SECOND;
        int credit = requestCredits.getOrDefault(route, 0) + requestsPerSecond;
        requestCredits.put(route, credit % TICKS_PER_SECOND);
        for (int i = 0; i < credit / TICKS_PER_SECOND; i++) {
            sendRequest(client, dueNanos, stock, route, incident == null ? null : incident.stock);
            sendRequest(client, dueNanos, surgepool, route, incident == null ? null : incident.surgepool);
        }
    }

    private void sendRequest(
            NioHttpClient client,
            long dueNanos,
            LoadTarget target,
            Route route,
            ScenarioRun.@Nullable Recorders totals) {
        target.getRecorder(route).recordSent();
        if (totals != null) {
            totals.getRecorder(route).recordSent();
        }
        client.sendRequest(target.getAddress(route), dueNanos, (outcome, latencyMillis) -> {
            synchronized (this) {
                target.getRecorder(route).recordOutcome(outcome, latencyMillis);
                if (totals != null) {
                    totals.getRecorder(route).recordOutcome(outcome, latencyMillis);
                }
            }
        });
    }

    private static <T> void appendBounded(Deque<T> deque, T element, int maxSize) {
        deque.addLast(element);
        if (deque.size() > maxSize) {
            deque.removeFirst();
        }
    }

    @Override
    public void close() {
        tickThread.interrupt();
        try {
            tickThread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        applyFault(null);
        // Otherwise Tomcat's stop waits for the backlog of queries.
        stock.application.database.setQueryTime(Duration.ZERO);
        surgepool.application.database.setQueryTime(Duration.ZERO);
    }
}
