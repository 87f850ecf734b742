package io.surgepool.it.tracing;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** The ways to submit a task. An agent treats lambdas and named classes differently, so both occur. */
enum SubmissionMethod {
    EXECUTE_LAMBDA,
    EXECUTE_CLASS,
    SUBMIT_RUNNABLE,
    SUBMIT_CALLABLE,
    SUPPLY_ASYNC,
    INVOKE_ALL,
    INVOKE_ANY;

    private record CompletingTask(CompletableFuture<String> result, Supplier<String> supplier) implements Runnable {
        @Override
        public void run() {
            result.complete(supplier.get());
        }
    }

    /** Calls {@code supplier} on the executor and returns its result. */
    String callOn(ExecutorService executor, Supplier<String> supplier) throws Exception {
        CompletableFuture<String> result = new CompletableFuture<>();
        Runnable lambda = () -> result.complete(supplier.get());
        Callable<String> callable = supplier::get;
        return switch (this) {
            case EXECUTE_LAMBDA, EXECUTE_CLASS -> {
                executor.execute(this == EXECUTE_LAMBDA ? lambda : new CompletingTask(result, supplier));
                yield result.get();
            }
            case SUBMIT_RUNNABLE -> {
                executor.submit(lambda).get();
                yield result.get();
            }
            case SUBMIT_CALLABLE -> executor.submit(callable).get();
            case SUPPLY_ASYNC ->
                CompletableFuture.supplyAsync(supplier, executor).get();
            case INVOKE_ALL -> executor.invokeAll(List.of(callable)).getFirst().get();
            case INVOKE_ANY -> executor.invokeAny(List.of(callable));
        };
    }
}
