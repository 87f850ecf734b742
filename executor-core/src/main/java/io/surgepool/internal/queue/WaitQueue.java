package io.surgepool.internal.queue;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Threads that block until an attempt succeeds. Waking them never blocks, and costs one read while there are none.
 *
 * <p>A waiter registers before its attempt, and a waking thread changes the state before it reads the count, so one
 * sees the other. Only the first waiter is woken; each waiter that returns or throws wakes the next.
 */
public final class WaitQueue {
    public static final long NO_TIMEOUT = Long.MAX_VALUE;

    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private final AtomicInteger count = new AtomicInteger();

    public void wakeOne() {
        if (count.get() > 0) {
            LockSupport.unpark(threads.peek());
        }
    }

    /** Returns the first result of {@code attempt} that is not null, or null after the timeout. */
    public <T> @Nullable T await(long timeoutNanos, Supplier<@Nullable T> attempt) throws InterruptedException {
        throwIfInterrupted();
        T result = attempt.get();
        if (result != null || timeoutNanos <= 0) {
            return result;
        }
        long startNanos = System.nanoTime();
        Thread self = Thread.currentThread();
        threads.add(self);
        count.incrementAndGet();
        try {
            while (true) {
                result = attempt.get();
                long remainingNanos = timeoutNanos - (System.nanoTime() - startNanos);
                if (result != null || remainingNanos <= 0) {
                    return result;
                }
                park(this, timeoutNanos == NO_TIMEOUT ? NO_TIMEOUT : remainingNanos);
                throwIfInterrupted();
            }
        } finally {
            count.decrementAndGet();
            threads.remove(self);
            wakeOne();
        }
    }

    /** Parks with no timer for {@link #NO_TIMEOUT}. */
    public static void park(Object blocker, long timeoutNanos) {
        if (timeoutNanos == NO_TIMEOUT) {
            LockSupport.park(blocker);
        } else {
            LockSupport.parkNanos(blocker, timeoutNanos);
        }
    }

    private static void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }
}
