package io.surgepool.internal.admission;

import io.surgepool.config.Settings;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * A seeded discrete-event simulation of a server, with the controller or with a plain FIFO pool. Times are in seconds. A
 * running request continues after its client has left. Each source of traffic has its own random numbers, so both servers
 * get the same requests.
 */
final class Simulation {
    /** How long the CPU is saturated before the controller is told. */
    private static final double CPU_WINDOW_SECONDS = 0.15;

    /** Runs a request, and calls {@code onCompletion} when it ends. */
    interface Handler {
        void start(Request request, Runnable onCompletion);
    }

    private record Event(double time, long sequenceNumber, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return time != other.time
                    ? Double.compare(time, other.time)
                    : Long.compare(sequenceNumber, other.sequenceNumber);
        }
    }

    final class Request extends WaitingRequest {
        final Traffic traffic;
        final double arrivalTime = now;

        /** A standard normal variate that determines the service time. */
        final double variate;

        final Consumer<Request> onResponse;
        /** The pool for which the request waits, if its thread would show that. */
        Object blocker;

        double completionTime = Double.POSITIVE_INFINITY;

        Request(Traffic traffic, double variate, Consumer<Request> onResponse) {
            super(getNanos(), true);
            this.traffic = traffic;
            this.variate = variate;
            this.onResponse = onResponse;
        }

        double getLatency() {
            return completionTime - arrivalTime;
        }

        boolean isServed() {
            return getLatency() <= traffic.timeout;
        }

        /** Returns a log-normal time. {@code sigma} is about the coefficient of variation. */
        double scale(double mean, double sigma) {
            return mean * Math.exp(sigma * variate - sigma * sigma / 2);
        }

        @Override
        protected boolean isClientDisconnected() {
            return now - arrivalTime > traffic.timeout;
        }

        @Override
        protected void onRejected(RejectionReason reason) {}
    }

    /** The requests of one route from one kind of client. */
    final class Traffic {
        private final RouteKey key;
        private final Handler handler;
        private final SplittableRandom variates = random.split();
        private final List<Request> requests = new ArrayList<>();
        private double timeout = 1;
        private int retryCount;

        private Traffic(RouteKey key, Handler handler) {
            this.key = key;
            this.handler = handler;
        }

        Traffic withTimeout(double seconds) {
            timeout = seconds;
            return this;
        }

        /** A client sends its request again after each timeout, up to {@code count} times. */
        Traffic withRetries(int count) {
            retryCount = count;
            return this;
        }

        Traffic addPoisson(double rate, double from, double to) {
            SplittableRandom gaps = random.split();
            for (double time = from + gaps.nextExponential() / rate; time < to; time += gaps.nextExponential() / rate) {
                scheduleAt(time, () -> sendWithRetries(retryCount));
            }
            return this;
        }

        Traffic addBurst(int count, double time, double duration) {
            for (int i = 0; i < count; i++) {
                scheduleAt(time + duration * i / count, () -> sendWithRetries(retryCount));
            }
            return this;
        }

        Traffic addClosedLoop(int clientCount, double to) {
            for (int i = 0; i < clientCount; i++) {
                scheduleAt(0, () -> sendUntil(to));
            }
            return this;
        }

        Request send(Consumer<Request> onResponse) {
            Request request = new Request(this, variates.nextGaussian(), onResponse);
            requests.add(request);
            submit(request);
            return request;
        }

        long countServed(double from, double to) {
            return select(from, to).stream().filter(Request::isServed).count();
        }

        double getServedShare(double from, double to) {
            return (double) countServed(from, to) / select(from, to).size();
        }

        /** Returns the rate of answers in time, by the time of the answer. */
        double getGoodput(double from, double to) {
            return requests.stream()
                            .filter(request ->
                                    request.isServed() && request.completionTime >= from && request.completionTime < to)
                            .count()
                    / (to - from);
        }

        /** Returns a percentile of the latency of the served requests. */
        double getLatency(double percentile, double from, double to) {
            double[] latencies = select(from, to).stream()
                    .filter(Request::isServed)
                    .mapToDouble(Request::getLatency)
                    .sorted()
                    .toArray();
            return latencies.length == 0
                    ? Double.POSITIVE_INFINITY
                    : latencies[(int) ((latencies.length - 1) * percentile / 100)];
        }

        private List<Request> select(double from, double to) {
            return requests.stream()
                    .filter(request -> request.arrivalTime >= from && request.arrivalTime < to)
                    .toList();
        }

        private void sendUntil(double to) {
            if (now < to) {
                send(_ -> schedule(0, () -> sendUntil(to)));
            }
        }

        private void sendWithRetries(int remainingCount) {
            Request request = send(_ -> {});
            if (remainingCount > 0) {
                schedule(timeout, () -> {
                    if (!request.isServed()) {
                        sendWithRetries(remainingCount - 1);
                    }
                });
            }
        }
    }

    private final SplittableRandom random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final Queue<Request> fifoQueue = new ArrayDeque<>();
    private final Map<Permit, Request> runningRequests = new HashMap<>();
    private final AdmissionController controller;
    private int fifoFreeCount;
    private long nextSequenceNumber;
    private double now;
    private double pauseEnd;
    private double lastTick;
    private double cpuSaturationStart = Double.POSITIVE_INFINITY;

    private Simulation(long seed, AdmissionConfig config, int fifoThreadCount) {
        this.random = new SplittableRandom(seed);
        this.controller = config == null
                ? null
                : new AdmissionController("simulated", config, permit -> runningRequests.get(permit).blocker, 0);
        this.fifoFreeCount = fifoThreadCount;
        if (controller != null) {
            schedule(0, this::runTimer);
        }
    }

    static Simulation createFifo(long seed, int threadCount) {
        return new Simulation(seed, null, threadCount);
    }

    static Simulation create(long seed, int permitCount) {
        return create(seed, new AdmissionConfig(Settings.defaults(), permitCount, 8192));
    }

    static Simulation create(long seed, AdmissionConfig config) {
        return new Simulation(seed, config, 0);
    }

    Traffic addRoute(String template, Handler handler) {
        return addRoute("/", template, handler);
    }

    Traffic addRoute(String application, String template, Handler handler) {
        return new Traffic(new RouteKey(application, "GET", template), handler);
    }

    double getTime() {
        return now;
    }

    RequestStatistics getStatistics() {
        return controller.getStatistics(getNanos());
    }

    void schedule(double delay, Runnable action) {
        scheduleAt(now + delay, action);
    }

    /** Delays every event in the interval until its end, as a garbage collection does. */
    void addPause(double time, double duration) {
        scheduleAt(time, () -> pauseEnd = time + duration);
    }

    void setCpuSaturated(boolean saturated) {
        cpuSaturationStart = saturated ? Math.min(cpuSaturationStart, now) : Double.POSITIVE_INFINITY;
    }

    void runUntil(double time) {
        while (!events.isEmpty() && events.peek().time() <= time) {
            Event event = events.remove();
            now = Math.max(now, Math.max(event.time(), pauseEnd));
            event.action().run();
        }
        now = Math.max(now, time);
    }

    private void scheduleAt(double time, Runnable action) {
        events.add(new Event(time, nextSequenceNumber++, action));
    }

    private long getNanos() {
        return (long) (now * 1e9);
    }

    private void submit(Request request) {
        if (controller == null) {
            fifoQueue.add(request);
        } else {
            Flow flow = controller.classify(request.traffic.key, request.traffic.key.template(), getNanos());
            Permit permit = controller.tryAcquire(flow, getNanos());
            if (permit != null) {
                start(request, permit);
            } else {
                controller.enqueue(flow, request, getNanos());
            }
        }
        startWaitingRequests();
    }

    private void start(Request request, Permit permit) {
        runningRequests.put(permit, request);
        start(request, () -> {
            runningRequests.remove(permit);
            controller.release(permit, getNanos());
        });
    }

    private void start(Request request, Runnable release) {
        request.traffic.handler.start(request, () -> {
            request.completionTime = now;
            release.run();
            startWaitingRequests();
            request.onResponse.accept(request);
        });
    }

    private void startWaitingRequests() {
        while (fifoFreeCount > 0 && !fifoQueue.isEmpty()) {
            fifoFreeCount--;
            start(fifoQueue.remove(), () -> fifoFreeCount++);
        }
        while (controller != null && controller.hasAdmissibleRequest()) {
            if (controller.poll(getNanos()) instanceof Admission(WaitingRequest request, Permit permit)) {
                start((Request) request, permit);
            }
        }
    }

    private void runTimer() {
        if (controller.getWaitingCount() > 0 || now - lastTick >= 0.05) {
            lastTick = now;
            controller.tick(true, now - cpuSaturationStart >= CPU_WINDOW_SECONDS, getNanos());
            startWaitingRequests();
        }
        schedule(controller.getWaitingCount() > 0 ? 0.002 : 0.01, this::runTimer);
    }
}
