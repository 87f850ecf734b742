package io.surgepool.tomcat.internal.dispatch;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets an executor's threads pull work that is queued elsewhere, where it can still be reordered or rejected. The pump
 * is a placeholder task: when a thread runs it, it takes one unit of work and queues itself again for the next.
 *
 * <p>States: idle or queued. Invariant: the pump is queued at most once. It becomes idle before it looks for work, and
 * a producer adds work before it signals, so no signal is lost.
 */
public final class TaskPump implements Runnable {
    private final Executor executor;
    private final BooleanSupplier hasWork;
    private final Supplier<@Nullable Runnable> pollWork;
    private final AtomicBoolean queued = new AtomicBoolean();

    public TaskPump(Executor executor, BooleanSupplier hasWork, Supplier<@Nullable Runnable> pollWork) {
        this.executor = executor;
        this.hasWork = hasWork;
        this.pollWork = pollWork;
    }

    /** Queues the pump if there is work. If the executor has no thread for it, a later signal tries again. */
    public void signal() {
        if (!queued.get() && hasWork.getAsBoolean() && queued.compareAndSet(false, true)) {
            try {
                executor.execute(this);
            } catch (RejectedExecutionException | OutOfMemoryError _) {
                queued.set(false);
            }
        }
    }

    /** Returns 1 if the pump is in its executor's queue, or else 0. */
    public int getQueuedCount() {
        return queued.get() ? 1 : 0;
    }

    @Override
    public void run() {
        queued.set(false);
        Runnable work = pollWork.get();
        signal();
        if (work != null) {
            work.run();
        }
    }
}
