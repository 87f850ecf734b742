package io.surgepool.bench.dispatch;

import io.surgepool.bench.Shape;
import java.util.List;

/** A shape of dispatch work, with the ratio to the best peer that it should reach. */
record BatchShape(
        String name,
        String group,
        int threads,
        int producers,
        int tasks,
        int blockMicros,
        int computeMicros,
        double target)
        implements Shape {

    static final int DEFAULT_THREAD_COUNT = 200;

    static final List<BatchShape> ALL = List.of(
            new BatchShape("one", "single", 200, 1, 1, 0, 0, 2),
            new BatchShape("burst-32", "burst", 200, 1, 32, 0, 0, 2),
            new BatchShape("burst-1000", "burst", 200, 1, 1000, 0, 0, 2),
            new BatchShape("burst-4x1000", "burst", 200, 4, 1000, 0, 0, 2),
            new BatchShape("burst-8x100", "burst", 200, 8, 100, 0, 0, 2),
            new BatchShape("burst-3x47", "burst", 37, 3, 47, 0, 0, 2),
            new BatchShape("burst-2x83", "burst", 59, 2, 83, 0, 0, 2),
            new BatchShape("burst-pool8", "burst", 8, 2, 5000, 0, 0, 2),
            new BatchShape("burst-pool2000", "burst", 2000, 2, 5000, 0, 0, 2),
            new BatchShape("block-200", "blocking", 200, 1, 200, 1000, 0, 1.25),
            new BatchShape("block-2x97", "blocking", 173, 2, 97, 1700, 0, 1.25),
            new BatchShape("block-3x61", "blocking", 239, 3, 61, 2300, 0, 1.25),
            new BatchShape("block-4x43", "blocking", 181, 4, 43, 1300, 0, 1.25),
            new BatchShape("block-pool2000", "blocking", 2000, 1, 2000, 1000, 0, 1.25),
            new BatchShape("compute-5us", "compute", 200, 1, 500, 0, 5, 0.95),
            new BatchShape("compute-pool8", "compute", 8, 2, 100, 0, 50, 0.95),
            // Not to be tuned on: these show whether the gains carry over.
            new BatchShape("odd-5x59", "held-out", 71, 5, 59, 0, 0, 2),
            new BatchShape("odd-6x1789", "held-out", 431, 6, 1789, 0, 0, 2),
            new BatchShape("odd-block", "held-out", 223, 5, 37, 1900, 0, 1.25),
            new BatchShape("odd-compute", "held-out", 23, 5, 113, 0, 17, 0.95));

    @Override
    public String description() {
        String task = blockMicros > 0
                ? "blocking for " + blockMicros + " us"
                : computeMicros > 0 ? "computing for " + computeMicros + " us" : "empty";
        return "%d x %d %s, %d threads".formatted(producers, tasks, task, threads);
    }
}
