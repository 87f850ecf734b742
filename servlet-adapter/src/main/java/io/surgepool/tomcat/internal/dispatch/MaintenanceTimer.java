package io.surgepool.tomcat.internal.dispatch;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * A thread that repeats a step, even while every pool thread is blocked: every 2 ms while the step reports pending
 * work, and every 50 ms otherwise.
 *
 * <p>States: not started, idle, active, closed. A step begins within 2 ms of each {@link #activate}, because the timer
 * clears {@code active} before a step and reads it afterwards.
 */
public final class MaintenanceTimer {
    private static final Log LOG = LogFactory.getLog(MaintenanceTimer.class);
    private static final long ACTIVE_PERIOD_NANOS = 2_000_000;
    private static final long IDLE_PERIOD_NANOS = 50_000_000;

    private final Thread.Builder builder;
    private final ClassLoader loader;
    private final List<LongPredicate> steps = new CopyOnWriteArrayList<>();
    private volatile @Nullable Thread thread;
    private volatile boolean active;
    private volatile boolean idle = true;
    private volatile boolean closed;

    public MaintenanceTimer(String executorName, ClassLoader loader) {
        this.builder = Thread.ofPlatform()
                .name("surgepool-" + executorName + "-admission")
                .daemon()
                .inheritInheritableThreadLocals(false);
        this.loader = loader;
    }

    /** Adds a step, which gets {@code System.nanoTime()} and returns whether work is pending. */
    public void addStep(LongPredicate step) {
        steps.add(step);
    }

    /** Starts the thread if necessary, and switches to the short period. */
    public void activate() {
        if (!active) {
            active = true;
        }
        if (thread == null) {
            startThread();
        } else if (idle) {
            LockSupport.unpark(thread);
        }
    }

    private synchronized void startThread() {
        if (thread == null && !closed) {
            try {
                Thread created = builder.unstarted(this::runSteps);
                created.setContextClassLoader(loader);
                created.start();
                thread = created;
            } catch (OutOfMemoryError _) {
                // The next call to activate tries again.
            }
        }
    }

    private void runSteps() {
        while (!closed) {
            idle = false;
            active = false;
            boolean pending = false;
            for (LongPredicate step : steps) {
                try {
                    pending |= step.test(System.nanoTime());
                } catch (OutOfMemoryError _) {
                    // Logging would need memory too. The step is repeated.
                } catch (RuntimeException e) {
                    LOG.warn("A maintenance step failed", e);
                }
            }
            if (!pending && !active) {
                idle = true;
                if (!active) {
                    LockSupport.parkNanos(this, IDLE_PERIOD_NANOS - ACTIVE_PERIOD_NANOS);
                }
                idle = false;
            }
            Thread.interrupted();
            LockSupport.parkNanos(this, ACTIVE_PERIOD_NANOS);
        }
    }

    public synchronized void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
