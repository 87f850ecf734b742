package io.surgepool.internal.worker;

import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.tuning.DispatchTuning;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides when a worker is woken or started. A wake-up costs far more than a queue operation, so it is skipped
 * whenever another thread is certain to poll the queue. No method throws.
 *
 * <p>A searching worker is awake or being woken, and is about to poll the queue. Invariant: while a queued task could
 * start and a thread is idle or could be created, a worker is searching, {@link DispatchTuning#defersWakeups} is true,
 * or a thread is about to call {@link #signal}. Each thread that could violate it publishes its change, then signals:
 *
 * <ul>
 *   <li>a producer, after it appends;
 *   <li>a searching worker, after it stops searching and before it runs its task;
 *   <li>a worker, after it pushes itself on the idle stack, and after it retires;
 *   <li>a signaling thread, after it releases a search token for which it found no worker;
 *   <li>the short-task timer, after it deactivates its mode, and an event loop, after it has waited for its batch;
 *   <li>the engine, after the limits change.
 * </ul>
 *
 * A signaling thread acquires a search token before it wakes a worker, and that worker inherits the token.
 */
public final class WorkerSignaler {
    public final IdleWorkerStack idleWorkers = new IdleWorkerStack();
    private final AtomicInteger searcherCount = new AtomicInteger();
    private final PartitionScheduler scheduler;
    private final WorkerRegistry registry;
    private final DispatchTuning tuning;

    public WorkerSignaler(PartitionScheduler scheduler, WorkerRegistry registry, DispatchTuning tuning) {
        this.scheduler = scheduler;
        this.registry = registry;
        this.tuning = tuning;
    }

    /** Ensures that a worker will find the queued tasks. */
    public void signal() {
        if (!tuning.defersWakeups() && searcherCount.get() < tuning.getSearchLimit()) {
            wakeWorker();
        }
    }

    /** Like {@link #signal}, but never defers the wake-up. */
    public void wakeWorker() {
        boolean mayStart = true;
        while (true) {
            int searchers = searcherCount.get();
            if (searchers >= tuning.getSearchLimit()
                    || !scheduler.hasStartableTask()
                    || (searchers > 0 && searchers >= scheduler.getDemand() - scheduler.getRunningCount())
                    || !(idleWorkers.mayHaveWorker() || (mayStart && registry.shouldGrow()))) {
                return;
            }
            if (searcherCount.compareAndSet(searchers, searchers + 1)) {
                if (idleWorkers.wakeOne()) {
                    return;
                }
                if (!mayStart || !registry.reserveForDemand()) {
                    releaseSearchToken();
                    continue;
                }
                if (startWorker()) {
                    return;
                }
                mayStart = false;
            }
        }
    }

    /** Starts searching workers until the minimum is reached or a start fails. The caller signals afterwards. */
    public void startSpareWorkers() {
        while (registry.reserveSpare()) {
            searcherCount.incrementAndGet();
            if (!startWorker()) {
                return;
            }
        }
    }

    /** Starts the thread for which the caller holds a reservation and a search token, or releases both. */
    private boolean startWorker() {
        boolean started = registry.startReserved();
        if (!started) {
            releaseSearchToken();
            registry.beginBackoff();
        }
        return started;
    }

    boolean tryBecomeOnlySearcher() {
        return searcherCount.get() == 0 && searcherCount.compareAndSet(0, 1);
    }

    /** The caller must signal before it runs a task, parks or exits. */
    void releaseSearchToken() {
        searcherCount.decrementAndGet();
    }
}
