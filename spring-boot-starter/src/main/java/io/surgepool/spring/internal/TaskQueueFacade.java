package io.surgepool.spring.internal;

import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.internal.dispatch.TaskDispatcher;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.tomcat.util.threads.TaskQueue;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queue with the type of a stock connector's. The size and the remaining capacity count waiting requests too.
 * The elements are only the tasks that the application submitted, since a waiting request is not a task.
 */
@SuppressWarnings("serial") // Like Tomcat's own queue, it holds tasks that cannot be serialized.
final class TaskQueueFacade extends TaskQueue {
    private final SharedExecutor pool;

    TaskQueueFacade(SharedExecutor pool) {
        this.pool = pool;
    }

    private List<Runnable> listTasks() {
        return pool.surgeExecutor().stream()
                .flatMap(executor -> executor.getQueue().stream())
                .filter(task -> !TaskDispatcher.isServerTask(task))
                .toList();
    }

    @Override
    public int size() {
        return Math.max(0, pool.getQueueSize());
    }

    @Override
    public int remainingCapacity() {
        return Math.max(0, pool.getMaxQueueSize() - size());
    }

    @Override
    public boolean offer(Runnable task) {
        return offer(task, 0, TimeUnit.SECONDS);
    }

    @Override
    public boolean offer(Runnable task, long timeout, TimeUnit unit) {
        try {
            pool.execute(task, timeout, unit);
            return true;
        } catch (RejectedExecutionException _) {
            return false;
        }
    }

    @Override
    public boolean force(Runnable task) {
        return offer(task);
    }

    @Override
    public void put(Runnable task) throws InterruptedException {
        pool.surgeExecutor()
                .orElseThrow(() -> new RejectedExecutionException(pool + " is not started"))
                .getQueue()
                .put(task);
    }

    @Override
    public @Nullable Runnable peek() {
        return listTasks().stream().findFirst().orElse(null);
    }

    @Override
    public @Nullable Runnable poll() {
        return listTasks().stream().filter(this::remove).findFirst().orElse(null);
    }

    @Override
    public Runnable poll(long timeout, TimeUnit unit) {
        return take();
    }

    @Override
    public Runnable take() {
        throw new UnsupportedOperationException("Only the threads of " + pool + " can wait for its tasks");
    }

    @Override
    public boolean remove(@Nullable Object element) {
        return element instanceof Runnable task
                && pool.surgeExecutor().map(executor -> executor.remove(task)).orElse(false);
    }

    @Override
    public boolean removeIf(Predicate<? super Runnable> filter) {
        return !listTasks().stream()
                .filter(filter)
                .filter(this::remove)
                .toList()
                .isEmpty();
    }

    @Override
    public boolean removeAll(Collection<?> tasks) {
        return removeIf(tasks::contains);
    }

    @Override
    public boolean retainAll(Collection<?> tasks) {
        return removeIf(task -> !tasks.contains(task));
    }

    @Override
    public void clear() {
        removeIf(_ -> true);
    }

    @Override
    public int drainTo(Collection<? super Runnable> target, int maxCount) {
        List<Runnable> removed = listTasks().stream()
                .filter(this::remove)
                .limit(Math.max(0, maxCount))
                .toList();
        target.addAll(removed);
        return removed.size();
    }

    @Override
    public boolean contains(@Nullable Object element) {
        return element != null && listTasks().contains(element);
    }

    @Override
    public Iterator<Runnable> iterator() {
        return listTasks().iterator();
    }

    @Override
    public Spliterator<Runnable> spliterator() {
        return listTasks().spliterator();
    }

    @Override
    public void forEach(Consumer<? super Runnable> action) {
        listTasks().forEach(action);
    }

    @Override
    public Object[] toArray() {
        return listTasks().toArray();
    }

    @Override
    public <T> T[] toArray(T[] array) {
        return listTasks().toArray(array);
    }

    @Override
    public String toString() {
        return listTasks().toString();
    }
}
