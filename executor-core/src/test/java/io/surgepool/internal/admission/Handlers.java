package io.surgepool.internal.admission;

import io.surgepool.internal.admission.Simulation.Handler;
import io.surgepool.internal.admission.Simulation.Request;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** Models of what a request waits for inside the application. */
final class Handlers {
    /** The usual variation of a service time. */
    static final double SIGMA = 0.25;

    static final Handler HANG = (_, _) -> {};

    private Handlers() {}

    /** A back end that takes the same time at any concurrency. */
    static Handler createDelay(Simulation simulation, double mean, double sigma) {
        return (request, onCompletion) -> simulation.schedule(request.scale(mean, sigma), onCompletion);
    }

    static Handler createDelay(Simulation simulation, double mean) {
        return createDelay(simulation, mean, SIGMA);
    }

    static Handler switchAt(Simulation simulation, double time, Handler before, Handler after) {
        return (request, onCompletion) -> (simulation.getTime() < time ? before : after).start(request, onCompletion);
    }

    /** A connection pool with a FIFO queue. */
    static final class Database implements Handler {
        private final Simulation simulation;
        private final Queue<Runnable> queue = new ArrayDeque<>();
        private final double sigma;
        private int connectionCount;
        private double mean;
        private int usedCount;
        private boolean sharesBlocker = true;

        Database(Simulation simulation, int connectionCount, double mean, double sigma) {
            this.simulation = simulation;
            this.connectionCount = connectionCount;
            this.mean = mean;
            this.sigma = sigma;
        }

        /** With false, each request waits on an object of its own, as for a remote queue. */
        Database withSharedBlocker(boolean shared) {
            sharesBlocker = shared;
            return this;
        }

        void reconfigure(int newConnectionCount, double newMean) {
            connectionCount = newConnectionCount;
            mean = newMean;
            startQueries();
        }

        @Override
        public void start(Request request, Runnable onCompletion) {
            request.blocker = sharesBlocker ? this : new Object();
            queue.add(() -> {
                request.blocker = null;
                simulation.schedule(request.scale(mean, sigma), () -> {
                    usedCount--;
                    startQueries();
                    onCompletion.run();
                });
            });
            startQueries();
        }

        private void startQueries() {
            while (usedCount < connectionCount && !queue.isEmpty()) {
                usedCount++;
                queue.remove().run();
            }
        }
    }

    /** Cores under processor sharing. */
    static final class Cpu implements Handler {
        private record Job(double finishService, Runnable onCompletion) {}

        private final Simulation simulation;
        private final int coreCount;
        private final double mean;
        private final PriorityQueue<Job> jobs = new PriorityQueue<>(Comparator.comparingDouble(Job::finishService));

        /** The processor time that a job present from the start would have had. */
        private double service;

        private double lastUpdateTime;
        private long version;

        Cpu(Simulation simulation, int coreCount, double mean) {
            this.simulation = simulation;
            this.coreCount = coreCount;
            this.mean = mean;
        }

        @Override
        public void start(Request request, Runnable onCompletion) {
            advanceService();
            jobs.add(new Job(service + request.scale(mean, SIGMA), onCompletion));
            scheduleNextCompletion();
        }

        private double getSpeed() {
            return Math.min(1, (double) coreCount / jobs.size());
        }

        private void advanceService() {
            service += (simulation.getTime() - lastUpdateTime) * getSpeed();
            lastUpdateTime = simulation.getTime();
        }

        private void scheduleNextCompletion() {
            simulation.setCpuSaturated(jobs.size() >= coreCount);
            long scheduledVersion = ++version;
            if (!jobs.isEmpty()) {
                simulation.schedule(Math.max(0, jobs.peek().finishService() - service) / getSpeed(), () -> {
                    if (scheduledVersion == version) {
                        advanceService();
                        Job job = jobs.remove();
                        scheduleNextCompletion();
                        job.onCompletion().run();
                    }
                });
            }
        }
    }
}
