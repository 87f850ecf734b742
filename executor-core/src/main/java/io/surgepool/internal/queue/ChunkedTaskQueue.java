package io.surgepool.internal.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free FIFO of tasks and their enqueue times, in linked arrays. It also counts the tasks in flight.
 *
 * <p>Each slot has an index that is never reused, and makes these transitions:
 *
 * <pre>
 *   empty -> task -> REMOVED   offered, then taken or removed
 *   empty -> CLOSED            the end of a closed queue
 *   CLOSED -> task             only in {@link #requeue}, after the next slot has become CLOSED
 * </pre>
 *
 * Each transition is one compare-and-set, and is the linearization point of its operation. Invariants:
 *
 * <ul>
 *   <li>Slots fill in index order with no gaps, so a stalled producer blocks no thread, and no task follows CLOSED.
 *   <li>A task is in flight from its offer until it is counted as finished. A slot is filled only if its index minus
 *       the finished count is below the caller's limit, so limits are exact.
 *   <li>Every slot below the put hint is filled, and every slot below the take hint is REMOVED. A hint may lag or
 *       decrease, which costs a scan of at most one chunk.
 *   <li>A chunk behind the head links to itself, so garbage references nothing live. A chunk whose tasks were all
 *       removed is unlinked, so shedding behind a blocked head uses no memory.
 * </ul>
 *
 * Hints use release and acquire. A timestamp is written opaquely before the slot's compare-and-set and read after it.
 * A producer that loses that race may overwrite it, so it comes from one of the offers that competed for the slot.
 */
public final class ChunkedTaskQueue {
    public static final long NO_LIMIT = Long.MAX_VALUE;
    public static final int CHUNK_SIZE = 256;

    public enum Outcome {
        ACCEPTED,
        FULL,
        CLOSED
    }

    /** A task's index and enqueue time. The time is read on demand, since it is on a producer's cache line. */
    public static final class Position {
        private long index;
        private long[] timestamps = NO_TIMESTAMPS;

        private void moveTo(Chunk chunk, long taskIndex) {
            index = taskIndex;
            // Storing a reference costs a GC barrier.
            if (timestamps != chunk.timestamps) {
                timestamps = chunk.timestamps;
            }
        }

        public long getIndex() {
            return index;
        }

        public long getEnqueueTimeNanos() {
            return readTimestamp(timestamps, (int) (index % CHUNK_SIZE));
        }
    }

    private static final long[] NO_TIMESTAMPS = new long[1];
    private static final Object REMOVED = new Object();
    private static final Object CLOSED = new Object();
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final VarHandle TIMESTAMP = MethodHandles.arrayElementVarHandle(long[].class);
    private static final AtomicReferenceFieldUpdater<ChunkedTaskQueue, Chunk> HEAD =
            AtomicReferenceFieldUpdater.newUpdater(ChunkedTaskQueue.class, Chunk.class, "head");
    private static final AtomicReferenceFieldUpdater<ChunkedTaskQueue, Chunk> TAIL =
            AtomicReferenceFieldUpdater.newUpdater(ChunkedTaskQueue.class, Chunk.class, "tail");

    // Indexes in `counters`: one cache line for producers and one for consumers.
    private static final int PUT_HINT = 16;
    private static final int CACHED_FINISHED_COUNT = 17;
    private static final int TAKE_HINT = 32;
    private static final int FINISHED_COUNT = 33;
    private static final int REMOVED_COUNT = 34;
    private static final int MAX_COMPLETED_COUNT = 35;

    /** Callers waiting for a task to arrive. */
    public final WaitQueue consumers = new WaitQueue();

    /** Callers waiting for capacity. */
    public final WaitQueue producers = new WaitQueue();

    private final AtomicLongArray counters = new AtomicLongArray(48);
    private volatile Chunk head = new Chunk(0);
    private volatile Chunk tail = head;

    static {
        // The first execution of a VarHandle call site allocates, and must not fail after a task has been taken.
        ChunkedTaskQueue queue = new ChunkedTaskQueue();
        Position position = new Position();
        queue.offer(() -> {}, 1, _ -> 0);
        queue.take(position);
        position.getEnqueueTimeNanos();
        queue.recordRemoval();
    }

    /** Appends a task unless {@code limit} tasks are in flight. {@code clock} maps its index to its enqueue time. */
    public Outcome offer(Runnable task, long limit, LongUnaryOperator clock) {
        Outcome outcome = append(task, limit, clock, false);
        if (outcome == Outcome.ACCEPTED) {
            consumers.wakeOne();
        }
        return outcome;
    }

    public void close() {
        append(CLOSED, NO_LIMIT, _ -> 0, false);
    }

    /** Appends a task that was taken and is still in flight, even if the queue is full or closed. */
    public void requeue(Runnable task, long nowNanos) {
        append(task, NO_LIMIT, _ -> nowNanos, true);
        consumers.wakeOne();
    }

    private Outcome append(Object item, long limit, LongUnaryOperator clock, boolean ignoreClose) {
        Chunk chunk = tail;
        long index = counters.getAcquire(PUT_HINT);
        while (true) {
            index = Math.max(index, chunk.base);
            if (index - chunk.base >= CHUNK_SIZE) {
                chunk = advanceTail(chunk);
                continue;
            }
            int slot = (int) (index - chunk.base);
            Object value = chunk.get(slot);
            if (value == CLOSED && !ignoreClose) {
                return Outcome.CLOSED;
            } else if (value != null && value != CLOSED) {
                index++;
            } else if (limit != NO_LIMIT && isFull(index, limit)) {
                return Outcome.FULL;
            } else {
                if (value == CLOSED) {
                    Chunk following = slot + 1 < CHUNK_SIZE ? chunk : getOrCreateSuccessor(chunk);
                    SLOT.compareAndSet(following.slots, (slot + 1) % CHUNK_SIZE, null, CLOSED);
                }
                // CLOSED has no time, and must not overwrite that of a task which wins the slot.
                if (item != CLOSED) {
                    TIMESTAMP.setOpaque(chunk.timestamps, slot, clock.applyAsLong(index));
                }
                if (SLOT.compareAndSet(chunk.slots, slot, value, item)) {
                    counters.setRelease(PUT_HINT, item == CLOSED ? index : index + 1);
                    return Outcome.ACCEPTED;
                }
                chunk = tail;
                index = Math.max(index, counters.getAcquire(PUT_HINT));
            }
        }
    }

    // Reads the consumers' cache line only if the cached count says that the queue is full.
    private boolean isFull(long index, long limit) {
        if (index - counters.getAcquire(CACHED_FINISHED_COUNT) < limit) {
            return false;
        }
        long finishedCount = getFinishedCount();
        counters.setRelease(CACHED_FINISHED_COUNT, finishedCount);
        return index - finishedCount >= limit;
    }

    private static long readTimestamp(long[] timestamps, int slot) {
        return (long) TIMESTAMP.getOpaque(timestamps, slot);
    }

    private Chunk advanceTail(Chunk full) {
        Chunk next = getOrCreateSuccessor(full);
        TAIL.compareAndSet(this, full, next);
        return next;
    }

    private Chunk getOrCreateSuccessor(Chunk full) {
        if (full.next.get() == null) {
            full.next.compareAndSet(null, new Chunk(full.base + CHUNK_SIZE));
        }
        return Objects.requireNonNull(getSuccessor(full));
    }

    private @Nullable Chunk getSuccessor(Chunk chunk) {
        Chunk next = chunk.next.get();
        return next == chunk ? head : next;
    }

    /** Takes the first task. It stays in flight until {@link #recordCompletion} or {@link #recordRemoval}. */
    public @Nullable Runnable take(@Nullable Position position) {
        return findFirst(true, position);
    }

    public @Nullable Runnable peek() {
        return findFirst(false, null);
    }

    /** Returns how long the first task has waited at {@code nowNanos}; negative if there is none or it came later. */
    public long getOldestWaitNanos(long nowNanos) {
        Position position = new Position();
        return findFirst(false, position) == null ? -1 : nowNanos - position.getEnqueueTimeNanos();
    }

    public boolean hasTask() {
        return findFirst(false, null) != null;
    }

    private @Nullable Runnable findFirst(boolean take, @Nullable Position position) {
        Chunk chunk = head;
        long index = counters.getAcquire(TAKE_HINT);
        while (true) {
            index = Math.max(index, chunk.base);
            if (index - chunk.base >= CHUNK_SIZE) {
                Chunk next = getSuccessor(chunk);
                if (next == null) {
                    return null;
                }
                if (HEAD.compareAndSet(this, chunk, next)) {
                    chunk.next.set(chunk);
                }
                chunk = head;
                continue;
            }
            int slot = (int) (index - chunk.base);
            Object value = chunk.get(slot);
            if (value == null || value == CLOSED) {
                return null;
            }
            if (value != REMOVED && (!take || SLOT.compareAndSet(chunk.slots, slot, value, REMOVED))) {
                if (take) {
                    counters.setRelease(TAKE_HINT, index + 1);
                }
                if (position != null) {
                    position.moveTo(chunk, index);
                }
                return (Runnable) value;
            }
            index++;
        }
    }

    /** Counts a taken task that ran as finished. */
    public void recordCompletion() {
        counters.getAndIncrement(FINISHED_COUNT);
        producers.wakeOne();
    }

    /** Counts a taken task that will not run here as finished. */
    public void recordRemoval() {
        counters.getAndIncrement(REMOVED_COUNT);
        recordCompletion();
    }

    /** Returns how many tasks were ever accepted. */
    public long getEnqueuedCount() {
        Chunk chunk = tail;
        long index = counters.getAcquire(PUT_HINT);
        while (true) {
            index = Math.max(index, chunk.base);
            if (index - chunk.base >= CHUNK_SIZE) {
                Chunk next = getSuccessor(chunk);
                if (next == null) {
                    return index;
                }
                chunk = next;
                continue;
            }
            Object value = chunk.get((int) (index - chunk.base));
            if (value == null || value == CLOSED) {
                return index;
            }
            index++;
        }
    }

    public long getFinishedCount() {
        return counters.get(FINISHED_COUNT);
    }

    /** Never decreases. The difference can be too low during a removal, but never too high. */
    public long getCompletedCount() {
        long finishedCount = getFinishedCount();
        return counters.accumulateAndGet(MAX_COMPLETED_COUNT, finishedCount - counters.get(REMOVED_COUNT), Math::max);
    }

    /** Returns queued plus taken tasks. Never too high, since the finished count is read last. */
    public long getInFlightCount() {
        long enqueuedCount = getEnqueuedCount();
        return Math.max(0, enqueuedCount - getFinishedCount());
    }

    public Cursor newCursor() {
        return new Cursor();
    }

    /** One thread's iteration over the queued tasks. It can continue from the end when more are appended. */
    public final class Cursor {
        private Chunk chunk = head;
        private @Nullable Chunk previous;
        private int slot = -1;

        /** Moves to the next queued task and returns it, or stays and returns null. */
        public @Nullable Runnable next() {
            while (true) {
                if (slot + 1 == CHUNK_SIZE && !enterNextChunk()) {
                    return null;
                }
                Object value = chunk.get(slot + 1);
                if (value == null || value == CLOSED) {
                    return null;
                }
                slot++;
                if (value != REMOVED) {
                    return (Runnable) value;
                }
            }
        }

        private boolean enterNextChunk() {
            Chunk next = getSuccessor(chunk);
            if (next == null) {
                return false;
            }
            boolean unlinked =
                    previous != null && chunk.removed.get() == CHUNK_SIZE && previous.next.compareAndSet(chunk, next);
            if (!unlinked) {
                previous = chunk;
            }
            chunk = next;
            slot = -1;
            return true;
        }

        /** Makes {@link #next} return the current task again. */
        public void stepBack() {
            slot--;
        }

        public long getEnqueueTimeNanos() {
            return readTimestamp(chunk.timestamps, slot);
        }

        /** Returns a handle on the current task that stays valid when the cursor moves on. */
        public Entry getEntry(Runnable current) {
            return new Entry(chunk, slot, current);
        }
    }

    /** A queued task and its slot. */
    public static final class Entry {
        public final Runnable task;
        private final Chunk chunk;
        private final int slot;

        private Entry(Chunk chunk, int slot, Runnable task) {
            this.chunk = chunk;
            this.slot = slot;
            this.task = task;
        }

        /** Takes the task unless another thread has. It stays in flight until {@link #recordRemoval}. */
        public boolean take() {
            if (!SLOT.compareAndSet(chunk.slots, slot, task, REMOVED)) {
                return false;
            }
            chunk.removed.incrementAndGet();
            return true;
        }
    }

    private static final class Chunk {
        final long base;
        final @Nullable Object[] slots = new Object[CHUNK_SIZE];
        final long[] timestamps = new long[CHUNK_SIZE];
        final AtomicReference<@Nullable Chunk> next = new AtomicReference<>();
        final AtomicInteger removed = new AtomicInteger();

        Chunk(long base) {
            this.base = base;
        }

        @Nullable
        Object get(int slot) {
            return SLOT.getVolatile(slots, slot);
        }
    }
}
