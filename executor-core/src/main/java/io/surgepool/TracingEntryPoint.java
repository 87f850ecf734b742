package io.surgepool;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Makes a submission visible to the OpenTelemetry Java agent. The agent attaches the current trace to a task only in
 * executor classes that it knows by name, and the JDK's delegating executor is one of them. Without an agent, that
 * class forwards the call.
 */
final class TracingEntryPoint extends AbstractExecutorService {
    private final Executor target;

    private TracingEntryPoint(Executor target) {
        this.target = target;
    }

    /** Returns an executor that passes each task through the JDK's delegating executor to {@code target}. */
    static Executor wrap(Executor target) {
        return Executors.unconfigurableExecutorService(new TracingEntryPoint(target));
    }

    @Override
    public void execute(Runnable task) {
        target.execute(task);
    }

    // The JDK delegates only to an ExecutorService. wrap() exposes none of the following methods.

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
        return List.of();
    }

    @Override
    public boolean isShutdown() {
        return false;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return false;
    }
}
