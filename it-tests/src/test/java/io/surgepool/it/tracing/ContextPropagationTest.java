package io.surgepool.it.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.context.ContextExecutorService;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import io.surgepool.SurgeExecutor;
import io.surgepool.it.support.Http;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;

/** Micrometer's context-propagation, set up as in docs/tracing.md. */
@Timeout(120)
class ContextPropagationTest {
    private final ContextSnapshotFactory snapshots = ContextSnapshotFactory.builder()
            .contextRegistry(new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor()))
            .build();

    @Test
    void taskDecoratorPropagatesMdc() throws Exception {
        try (SurgeExecutor pool = SurgeExecutor.builder()
                .maxThreads(1)
                .taskDecorator(task -> snapshots.captureAll().wrap(task))
                .build()) {
            assertThat(findFailures(pool)).isEmpty();
        }
    }

    @Test
    void wrapperPropagatesMdcOnInjectedExecutor() throws Exception {
        try (var server = InjectingServer.start((_, injected) ->
                findFailures(ContextExecutorService.wrap(injected, snapshots)).toString())) {
            assertThat(Http.get(server.uri("/")).body()).isEqualTo("[]");
        }
    }

    @Test
    void mdcIsNotPropagatedWithoutDecorator() throws Exception {
        try (SurgeExecutor pool = SurgeExecutor.builder().minSpareThreads(0).build()) {
            assertThat(findFailures(pool)).hasSize(SubmissionMethod.values().length);
        }
    }

    private static List<String> findFailures(ExecutorService executor) throws Exception {
        List<String> failures = new ArrayList<>();
        for (SubmissionMethod method : SubmissionMethod.values()) {
            try (var _ = MDC.putCloseable("order", method.name())) {
                if (!method.name().equals(method.callOn(executor, () -> MDC.get("order")))) {
                    failures.add(method + " lost the MDC");
                }
            }
            if (method.callOn(executor, () -> MDC.get("order")) != null) {
                failures.add(method + " left the MDC on the thread");
            }
        }
        return failures;
    }
}
