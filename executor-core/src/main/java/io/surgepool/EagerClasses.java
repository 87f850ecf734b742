package io.surgepool;

import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.worker.TaskRunner;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * Runs the static initializers that a pool would otherwise first need on a task's path. If one fails on a full heap,
 * every later use of its class throws {@link NoClassDefFoundError}, so the pool could not recover.
 */
final class EagerClasses {
    private EagerClasses() {}

    static void initializeAll() {
        for (Class<?> type : List.of(
                TaskRunner.class,
                ChunkedTaskQueue.Outcome.class,
                Triage.Verdict.class,
                Rejection.Reason.class,
                System.Logger.Level.class)) {
            try {
                MethodHandles.lookup().ensureInitialized(type);
            } catch (IllegalAccessException e) {
                throw new LinkageError("Cannot initialize " + type, e);
            }
        }
    }
}
