package io.surgepool.internal.util;

import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;

/**
 * Cancels a task that will never run. {@code CompletableFuture} and {@code ExecutorCompletionService} submit a wrapper
 * that is not the future their caller holds. That future is in a private field, which is readable only if
 * {@code java.util.concurrent} is opened, as it is by Tomcat's start scripts.
 */
public final class TaskCancellation {
    private TaskCancellation() {}

    public static boolean isCompletionServiceTask(Runnable task) {
        return task.getClass().getNestHost() == ExecutorCompletionService.class;
    }

    /** Returns whether the future that the submitter holds is hidden inside the task. */
    public static boolean wrapsFuture(Runnable task) {
        return task instanceof CompletableFuture.AsynchronousCompletionTask || isCompletionServiceTask(task);
    }

    /** Cancels the future that the task wraps, if that is accessible, and then the task if it is a future. */
    public static void cancel(Runnable task) {
        cancelWrappedFuture(task);
        if (task instanceof Future<?> future) {
            future.cancel(false);
        }
    }

    public static void cancelWrappedFuture(Runnable task) {
        if (!wrapsFuture(task)) {
            return;
        }
        String fieldName = isCompletionServiceTask(task) ? "task" : "dep";
        for (Class<?> type = task.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                try {
                    if (field.getName().equals(fieldName)
                            && field.trySetAccessible()
                            && field.get(task) instanceof Future<?> wrapped) {
                        wrapped.cancel(false);
                    }
                } catch (IllegalAccessException e) {
                    throw new LinkageError("Cannot read " + field, e);
                }
            }
        }
    }
}
