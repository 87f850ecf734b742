package io.surgepool;

/**
 * Receives the tasks that a pool will not run. Without one, {@code execute} throws
 * {@link java.util.concurrent.RejectedExecutionException}, and an expired task is counted, logged and dropped.
 *
 * <p>A task that is rejected at submission comes on the submitting thread, and what the handler throws reaches that
 * caller. An expired task comes on one of the pool's threads, after its future has failed. Blocking there delays the
 * shedding of others.
 */
@FunctionalInterface
public interface RejectionHandler {
    void rejected(Runnable task, Rejection rejection);
}
