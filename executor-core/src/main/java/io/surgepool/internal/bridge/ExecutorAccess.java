package io.surgepool.internal.bridge;

import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets {@code SurgeExecutor} provide its {@link ExecutorControl} without a public method. */
public final class ExecutorAccess {
    private static volatile Function<ExecutorService, @Nullable ExecutorControl> accessor = _ -> null;

    private ExecutorAccess() {}

    /** Called by the static initializer of {@code SurgeExecutor}, so before any instance exists. */
    public static void setAccessor(Function<ExecutorService, @Nullable ExecutorControl> function) {
        accessor = function;
    }

    static ExecutorControl getControl(ExecutorService executor) {
        ExecutorControl control = accessor.apply(executor);
        if (control == null) {
            throw new IllegalArgumentException(executor.getClass().getName() + " is not a SurgeExecutor");
        }
        return control;
    }
}
