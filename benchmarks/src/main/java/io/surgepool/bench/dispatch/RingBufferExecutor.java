package io.surgepool.bench.dispatch;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One thread that spins on an array, to show what the hand-off of an empty task costs by itself. It is no pool: it never
 * sleeps, grows, measures or checks its capacity, so fewer than {@link #SLOTS} tasks may be in flight.
 */
final class RingBufferExecutor implements Executor {
    private static final int SLOTS = 1 << 16;

    private final AtomicReferenceArray<@Nullable Runnable> slots = new AtomicReferenceArray<>(SLOTS);
    private final Thread consumer = new Thread(this::consume, "ring");
    private final AtomicInteger added = new AtomicInteger();

    static PoolFixture start() {
        RingBufferExecutor ring = new RingBufferExecutor();
        ring.consumer.start();
        return new PoolFixture(ring, ring.consumer::interrupt);
    }

    @Override
    public void execute(Runnable task) {
        slots.set(added.getAndIncrement() & (SLOTS - 1), task);
    }

    private void consume() {
        // Local copies, so that the loop reads nothing from the cache line that producers count on.
        AtomicReferenceArray<@Nullable Runnable> ring = slots;
        Thread self = Thread.currentThread();
        int next = 0;
        while (!self.isInterrupted()) {
            Runnable task = ring.get(next);
            if (task == null) {
                Thread.onSpinWait();
            } else {
                ring.setRelease(next, null);
                next = (next + 1) & (SLOTS - 1);
                task.run();
            }
        }
    }
}
