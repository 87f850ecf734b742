package io.surgepool.demo;

import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.util.EnumMap;
import java.util.Map;
import org.apache.catalina.core.StandardThreadExecutor;

/** One executor and its application. The same code measures both. Guarded by the {@link LoadGenerator}. */
final class LoadTarget {
    /** One second: the requests that were sent or ended in it, and the peak of each gauge. */
    record Sample(Map<Route, RequestRecorder.Summary> routes, int busyThreads, int queued) {}

    final URI address;
    final Application application;
    final StandardThreadExecutor executor;

    private final Map<Route, RequestRecorder> recorders = new EnumMap<>(Route.class);
    private int peakBusyThreads;
    private int peakQueued;

    LoadTarget(StandardThreadExecutor executor, URI address, Application application) {
        this.executor = executor;
        this.address = address;
        this.application = application;
    }

    URI getAddress(Route route) {
        return address.resolve(route.toString());
    }

    /** Loads the server's classes, so that the first sample does not measure that. */
    void warmUp() throws IOException {
        for (Route route : Route.values()) {
            getAddress(route)
                    .toURL()
                    .openConnection(Proxy.NO_PROXY)
                    .getInputStream()
                    .close();
        }
    }

    /** Returns the recorder of the current second. */
    RequestRecorder getRecorder(Route route) {
        return recorders.computeIfAbsent(route, _ -> new RequestRecorder());
    }

    /** Returns whether requests wait for a thread, or more of them run than the baseline load explains. */
    boolean hasBacklog() {
        return executor.getQueueSize() > 0 || executor.getActiveCount() > Scenario.BASELINE_REQUESTS_PER_SECOND;
    }

    /** Called many times per second, so that a brief queue is not missed. */
    void sampleGauges() {
        peakBusyThreads = Math.max(peakBusyThreads, executor.getActiveCount());
        peakQueued = Math.max(peakQueued, executor.getQueueSize());
    }

    Sample takeSample() {
        Map<Route, RequestRecorder.Summary> routes = new EnumMap<>(Route.class);
        for (Route route : Route.values()) {
            routes.put(route, getRecorder(route).createSummary());
        }
        Sample sample = new Sample(routes, peakBusyThreads, peakQueued);
        recorders.clear();
        peakBusyThreads = 0;
        peakQueued = 0;
        return sample;
    }
}
