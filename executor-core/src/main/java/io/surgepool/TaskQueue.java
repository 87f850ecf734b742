package io.surgepool;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue.Outcome;
import io.surgepool.internal.queue.DecoratedTask;
import io.surgepool.internal.queue.WaitQueue;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The queue that a {@link SurgeExecutor}'s workers take their tasks from: adding a task gets it run, and removing one
 * stops it. Until it is given to a pool it is an ordinary first-in, first-out blocking queue.
 *
 * <p>In a pool, the capacity limits only the tasks that have to wait. A task on its way to a free thread uses no capacity,
 * so {@link #size} can pass the capacity for a moment. Once the pool is shut down, {@code offer} returns false and the
 * other ways of adding throw. Iterators are weakly consistent.
 */
public final class TaskQueue extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {
    final ChunkedTaskQueue tasks = new ChunkedTaskQueue();

    /** Guards the change from {@link #detachedCapacity} to the owner's settings. */
    private final Object attachLock = new Object();

    private volatile int detachedCapacity;
    private volatile @Nullable SurgeExecutor owner;

    /** Creates an unbounded queue. */
    public TaskQueue() {
        this(Setting.UNBOUNDED);
    }

    /**
     * Creates a queue.
     *
     * @param capacity how many tasks may wait: 0 for none, -1 for any number
     */
    public TaskQueue(int capacity) {
        detachedCapacity = validateCapacity(capacity);
    }

    private static int validateCapacity(int capacity) {
        return Settings.defaults().with(Setting.MAX_QUEUE_SIZE, capacity).get(Setting.MAX_QUEUE_SIZE);
    }

    /**
     * Checks that this queue belongs to {@code parent}. A pool attaches its queue when it is constructed, so the call
     * is optional.
     *
     * @throws IllegalArgumentException if the pool was not constructed with this queue
     */
    public void setParent(SurgeExecutor parent) {
        if (parent.getQueue() != this) {
            throw new IllegalArgumentException(parent + " was not constructed with this queue");
        }
    }

    void attach(SurgeExecutor executor) {
        synchronized (attachLock) {
            if (owner != null) {
                throw new IllegalArgumentException("This queue already belongs to " + owner);
            }
            owner = executor;
        }
    }

    /** Returns how many tasks may wait; {@link Integer#MAX_VALUE} means any number. */
    public int getCapacity() {
        SurgeExecutor executor = owner;
        return executor == null ? detachedCapacity : executor.settings().get(Setting.MAX_QUEUE_SIZE);
    }

    /** Changes how many tasks may wait: 0 for none, -1 for any number. Lowering it drops nothing. */
    public void setCapacity(int capacity) {
        SurgeExecutor executor = owner;
        if (executor == null) {
            detachedCapacity = validateCapacity(capacity);
            tasks.producers.wakeOne();
        } else {
            executor.set(Setting.MAX_QUEUE_SIZE, capacity);
        }
    }

    @Override
    public boolean offer(Runnable task) {
        return submit(decorate(task)) == Outcome.ACCEPTED;
    }

    @Override
    public boolean offer(Runnable task, long timeout, TimeUnit unit) throws InterruptedException {
        return submit(decorate(task), unit.toNanos(timeout)) == Outcome.ACCEPTED;
    }

    /**
     * {@inheritDoc}
     *
     * @throws RejectedExecutionException if the pool is shut down
     */
    @Override
    public void put(Runnable task) throws InterruptedException {
        requireOpen(submit(decorate(task), WaitQueue.NO_TIMEOUT));
    }

    /**
     * Adds the task if there is capacity.
     *
     * @throws RejectedExecutionException if the pool is shut down
     */
    public boolean force(Runnable task) {
        return requireOpen(submit(decorate(task)));
    }

    /**
     * Adds the task, waiting for capacity if necessary. Returns false after the timeout.
     *
     * @throws RejectedExecutionException if the pool is shut down
     */
    public boolean force(Runnable task, long timeout, TimeUnit unit) throws InterruptedException {
        return requireOpen(submit(decorate(task), unit.toNanos(timeout)));
    }

    private boolean requireOpen(Outcome outcome) {
        if (outcome == Outcome.CLOSED) {
            throw Objects.requireNonNull(owner)
                    .createRejection(Rejection.Reason.SHUT_DOWN, null)
                    .toException();
        }
        return outcome == Outcome.ACCEPTED;
    }

    private Runnable decorate(Runnable task) {
        SurgeExecutor executor = owner;
        return (executor == null ? UserCallbacks.NONE : executor.callbacks).decorate(task);
    }

    private Outcome submit(Runnable queued, long nanos) throws InterruptedException {
        return awaitCapacity(nanos, () -> submit(queued));
    }

    Outcome awaitCapacity(long nanos, Supplier<Outcome> attempt) throws InterruptedException {
        Outcome outcome = tasks.producers.await(nanos, () -> {
            Outcome result = attempt.get();
            return result == Outcome.FULL ? null : result;
        });
        return outcome == null ? Outcome.FULL : outcome;
    }

    private Outcome submit(Runnable queued) {
        SurgeExecutor executor = owner;
        if (executor != null) {
            return executor.engine.submit(executor.partition, queued);
        }
        Outcome outcome = tasks.offer(queued, detachedCapacity, _ -> System.nanoTime());
        // A pool may have attached this queue since the first read.
        signalOwner();
        return outcome;
    }

    private void signalOwner() {
        SurgeExecutor executor = owner;
        if (executor != null) {
            executor.engine.signalTaskQueued();
        }
    }

    @Override
    public @Nullable Runnable poll() {
        Runnable queued = tasks.take(null);
        if (queued == null) {
            return null;
        }
        recordRemoval();
        return DecoratedTask.unwrap(queued);
    }

    @Override
    public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
        return tasks.consumers.await(unit.toNanos(timeout), this::poll);
    }

    @Override
    public Runnable take() throws InterruptedException {
        return Objects.requireNonNull(tasks.consumers.await(WaitQueue.NO_TIMEOUT, this::poll));
    }

    @Override
    public @Nullable Runnable peek() {
        Runnable queued = tasks.peek();
        return queued == null ? null : DecoratedTask.unwrap(queued);
    }

    @Override
    public boolean isEmpty() {
        return !tasks.hasTask();
    }

    @Override
    public int size() {
        SurgeExecutor executor = owner;
        return executor == null ? (int) tasks.getInFlightCount() : executor.partition.getQueuedTaskCount();
    }

    @Override
    public int remainingCapacity() {
        int capacity = getCapacity();
        return capacity == Setting.UNBOUNDED ? Integer.MAX_VALUE : Math.max(0, capacity - size());
    }

    @Override
    public int drainTo(Collection<? super Runnable> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    /** {@inheritDoc} If {@code target} throws, the task that it did not accept returns to the tail of this queue. */
    @Override
    public int drainTo(Collection<? super Runnable> target, int maxElements) {
        if (Objects.requireNonNull(target, "target") == this) {
            throw new IllegalArgumentException("A queue cannot be drained into itself");
        }
        int count = 0;
        for (Runnable queued; count < maxElements && (queued = tasks.take(null)) != null; count++) {
            try {
                target.add(DecoratedTask.unwrap(queued));
            } catch (Throwable failure) {
                tasks.requeue(queued, System.nanoTime());
                signalOwner();
                throw failure;
            } finally {
                recordRemoval();
            }
        }
        return count;
    }

    @Override
    public boolean remove(@Nullable Object task) {
        return task != null && removeMatches(task::equals, 1);
    }

    @Override
    public boolean removeIf(Predicate<? super Runnable> filter) {
        return removeMatches(Objects.requireNonNull(filter, "filter"), Long.MAX_VALUE);
    }

    @Override
    public boolean removeAll(Collection<?> collection) {
        return removeIf(collection::contains);
    }

    @Override
    public boolean retainAll(Collection<?> collection) {
        Objects.requireNonNull(collection, "collection");
        return removeIf(task -> !collection.contains(task));
    }

    boolean removeMatches(Predicate<? super Runnable> filter, long maxCount) {
        ChunkedTaskQueue.Cursor cursor = tasks.newCursor();
        long removed = 0;
        for (Runnable queued = cursor.next(); queued != null; queued = removed < maxCount ? cursor.next() : null) {
            if (filter.test(DecoratedTask.unwrap(queued)) && remove(cursor.getEntry(queued))) {
                removed++;
            }
        }
        return removed > 0;
    }

    private boolean remove(ChunkedTaskQueue.Entry entry) {
        boolean removed = entry.take();
        if (removed) {
            recordRemoval();
        }
        return removed;
    }

    private void recordRemoval() {
        SurgeExecutor executor = owner;
        if (executor != null) {
            executor.engine.scheduler.recordRemoval(executor.partition);
        } else {
            tasks.recordRemoval();
        }
    }

    @Override
    public Iterator<Runnable> iterator() {
        return new TaskIterator();
    }

    @Override
    public Spliterator<Runnable> spliterator() {
        return Spliterators.spliterator(this, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
    }

    private final class TaskIterator implements Iterator<Runnable> {
        private final ChunkedTaskQueue.Cursor cursor = tasks.newCursor();
        private ChunkedTaskQueue.@Nullable Entry nextEntry = fetchNext();
        private ChunkedTaskQueue.@Nullable Entry lastEntry;

        private ChunkedTaskQueue.@Nullable Entry fetchNext() {
            Runnable queued = cursor.next();
            return queued == null ? null : cursor.getEntry(queued);
        }

        @Override
        public boolean hasNext() {
            return nextEntry != null;
        }

        @Override
        public Runnable next() {
            ChunkedTaskQueue.Entry entry = nextEntry;
            if (entry == null) {
                throw new NoSuchElementException();
            }
            lastEntry = entry;
            nextEntry = fetchNext();
            return DecoratedTask.unwrap(entry.task);
        }

        @Override
        public void remove() {
            if (lastEntry == null) {
                throw new IllegalStateException("next() has not returned a task to remove");
            }
            TaskQueue.this.remove(lastEntry);
            lastEntry = null;
        }
    }
}
