package io.surgepool.tomcat.inject;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The integration tests open java.util.concurrent, as Tomcat's scripts do. This JVM, like many embedders', does not. */
class CancellationTest {

    @Test
    void aCompletionServicesFutureIsCancelledWithoutReflection() {
        assertThat(Future.class
                        .getModule()
                        .isOpen("java.util.concurrent", getClass().getModule()))
                .isFalse();
        var cancellation = new Cancellation();
        var cancelsEverything = new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
            @Override
            protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
                return cancellation.newFuture(task);
            }

            @Override
            public void execute(Runnable task) {
                cancellation.cancel(task);
            }
        };
        var completions = new ExecutorCompletionService<String>(cancelsEverything);

        Future<String> future = completions.submit(() -> "ran");

        assertThat(future).isCancelled().isSameAs(completions.poll());
    }
}
