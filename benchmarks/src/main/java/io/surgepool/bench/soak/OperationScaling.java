package io.surgepool.bench.soak;

import io.surgepool.SurgeExecutor;
import io.surgepool.bench.Workloads;
import io.surgepool.bench.report.Report;
import io.surgepool.bench.report.Table;
import io.surgepool.bench.report.Target;
import io.surgepool.bench.report.TrialResults;
import io.surgepool.config.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** Times operations on a pool whose threads are all held, to show how they grow with its queue and its threads. */
final class OperationScaling {
    private static final List<Size> SIZES =
            List.of(new Size(200, 100_000), new Size(200, 1_000_000), new Size(2000, 100_000));
    private static final int ROUNDS = 3;

    /** The sizes differ tenfold. These bounds leave room for cache misses, and none for the next order of growth. */
    private static final Target CONSTANT = Target.atMost(3);

    private static final Target LINEAR = Target.atMost(30);

    private static final List<Operation> OPERATIONS = List.of(
            new Operation("execute", CONSTANT, CONSTANT),
            new Operation("size", CONSTANT, LINEAR),
            new Operation("statistics", CONSTANT, LINEAR),
            new Operation("remove first", CONSTANT, CONSTANT),
            new Operation("remove last", LINEAR, CONSTANT),
            new Operation("resize", CONSTANT, LINEAR),
            new Operation("shutdownNow", LINEAR, LINEAR));

    private record Size(int threads, int queued) {
        String name() {
            return "%,d threads, %,d queued".formatted(threads, queued);
        }
    }

    private record Operation(String name, Target withQueue, Target withThreads) {}

    private static final class Task implements Runnable {
        @Override
        public void run() {}
    }

    private OperationScaling() {}

    static void run(Report report) throws InterruptedException {
        List<String> sizes = SIZES.stream().map(Size::name).toList();
        TrialResults<List<Double>> micros = new TrialResults<>();
        measureOperations(SIZES.get(0));
        measureOperations(SIZES.get(0));
        for (int round = 0; round < ROUNDS; round++) {
            for (Size size : SIZES) {
                micros.add(size.name(), measureOperations(size));
            }
        }
        Table table = report.addTable(
                "Operations as the pool grows",
                "Microseconds per call, and the growth with ten times the queue or the threads.",
                Table.toCells("operation", sizes, "10x queue", "10x threads"));
        for (int i = 0; i < OPERATIONS.size(); i++) {
            int index = i;
            Operation operation = OPERATIONS.get(i);
            List<Double> times = micros.getMedians(sizes, round -> round.get(index));
            table.addRow(
                    operation.name(),
                    times,
                    operation.withQueue().formatResult(times.get(1) / times.get(0)),
                    operation.withThreads().formatResult(times.get(2) / times.get(0)));
        }
    }

    /** Returns the microseconds of each operation, in the order of {@link #OPERATIONS}. */
    private static List<Double> measureOperations(Size size) throws InterruptedException {
        SurgeExecutor pool = SurgeExecutor.builder().maxThreads(size.threads()).build();
        try {
            Workloads.occupyThreads(pool, size.threads());
            List<Runnable> tasks = new ArrayList<>();
            for (int i = 0; i < size.queued(); i++) {
                tasks.add(new Task());
            }
            int timedAdds = 20_000;
            int headRemovalCount = 200;
            int tailRemovalCount = 5;
            int untimed = size.queued() - timedAdds;
            tasks.subList(0, untimed).forEach(pool::execute);
            System.gc();
            return List.of(
                    measureMicrosPerCall("execute", timedAdds, i -> {
                        pool.execute(tasks.get(untimed + i));
                        return true;
                    }),
                    measureMicrosPerCall("size", 5000, i -> pool.getQueue().size() == size.queued()),
                    measureMicrosPerCall(
                            "statistics", 100, i -> pool.statistics().queued() == size.queued()),
                    measureMicrosPerCall("remove", headRemovalCount, i -> pool.remove(tasks.get(i))),
                    measureMicrosPerCall(
                            "remove", tailRemovalCount, i -> pool.remove(tasks.get(size.queued() - 1 - i))),
                    measureMicrosPerCall("resize", 200, i -> {
                        int threads = size.threads() - (i + 1) % 2;
                        pool.set(Setting.MAX_THREADS, threads);
                        return pool.getMaximumPoolSize() == threads;
                    }),
                    measureMicrosPerCall(
                            "shutdownNow",
                            1,
                            i -> pool.shutdownNow().size() == size.queued() - headRemovalCount - tailRemovalCount));
        } finally {
            pool.shutdownNow();
            pool.awaitTermination(30, TimeUnit.SECONDS);
        }
    }

    private static double measureMicrosPerCall(String name, int calls, IntPredicate call) {
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            if (!call.test(i)) {
                throw new IllegalStateException(name + " gave a wrong result in call " + i);
            }
        }
        return (System.nanoTime() - start) / 1e3 / calls;
    }
}
