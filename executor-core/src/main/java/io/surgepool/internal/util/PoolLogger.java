package io.surgepool.internal.util;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Logs messages about one pool or partition. No method throws, even when the heap is full. */
public record PoolLogger(String subject) {
    private static final System.Logger LOGGER = System.getLogger("io.surgepool.SurgeExecutor");

    public void log(Level level, String message, @Nullable Throwable cause) {
        try {
            LOGGER.log(level, "Surgepool " + subject + " " + message, cause);
        } catch (Throwable failure) {
            reportUncaught(failure);
        }
    }

    /** Passes a failure to the current thread's uncaught-exception handler without ending the thread. */
    public static void reportUncaught(Throwable failure) {
        try {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        } catch (Throwable _) {
            // The JVM also ignores what this handler throws.
        }
    }
}
