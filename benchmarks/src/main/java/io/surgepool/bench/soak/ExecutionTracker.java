package io.surgepool.bench.soak;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** A bit for each task, so that a lost task and a repeated one cannot cancel out as they would in a count. */
final class ExecutionTracker {
    private final int tasks;
    private final AtomicLongArray bits;
    private final LongAdder duplicateCount = new LongAdder();

    ExecutionTracker(int tasks) {
        this.tasks = tasks;
        bits = new AtomicLongArray(tasks / Long.SIZE + 1);
    }

    void recordExecution(int task) {
        long bit = 1L << task;
        if ((bits.getAndAccumulate(task / Long.SIZE, bit, (word, added) -> word | added) & bit) != 0) {
            duplicateCount.increment();
        }
    }

    void requireEachRanOnce() {
        long lost = tasks
                - IntStream.range(0, bits.length())
                        .mapToLong(word -> Long.bitCount(bits.get(word)))
                        .sum();
        if (lost != 0 || duplicateCount.sum() != 0) {
            throw new IllegalStateException(lost + " tasks were lost and " + duplicateCount + " ran again");
        }
    }
}
