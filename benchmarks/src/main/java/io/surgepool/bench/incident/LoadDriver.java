package io.surgepool.bench.incident;

import io.surgepool.bench.server.Arrival;
import io.surgepool.bench.server.OpenLoopClient;
import io.surgepool.bench.server.RequestLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Builds one trial's schedule and sends it. The seed is fixed, so that every pool gets the same requests. */
final class LoadDriver {
    static final Duration CLIENT_TIMEOUT = Duration.ofSeconds(1);

    private final int port;
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Arrival> arrivals = new ArrayList<>();
    private RequestLog log = new RequestLog(List.of());

    LoadDriver(int port) {
        this.port = port;
    }

    void addPoissonArrivals(String uri, double startSeconds, double endSeconds, double perSecond) {
        arrivals.addAll(Arrival.createPoisson(random, uri, startSeconds, endSeconds, perSecond));
    }

    /** Adds exactly {@code count} requests. */
    void addBurst(String uri, double startSeconds, double endSeconds, int count) {
        arrivals.addAll(Arrival.createEvenlySpaced(
                uri.replace("{id}", "1"), startSeconds, endSeconds, count / (endSeconds - startSeconds)));
    }

    RequestLog sendRequests() throws IOException {
        return sendRequests(CLIENT_TIMEOUT, 0);
    }

    RequestLog sendRequests(Duration timeout, int maxRetryCount) throws IOException {
        log = OpenLoopClient.sendRequests(port, arrivals, timeout, maxRetryCount);
        arrivals.clear();
        return log;
    }

    /** Returns the result of the latest {@link #sendRequests}. */
    RequestLog getLog() {
        return log;
    }
}
