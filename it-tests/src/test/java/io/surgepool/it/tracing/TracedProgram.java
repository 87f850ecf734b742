package io.surgepool.it.tracing;

import static io.surgepool.it.support.Waits.waitUntil;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.TraceId;
import io.surgepool.SurgeExecutor;
import io.surgepool.it.support.Http;
import io.surgepool.tomcat.SharedExecutor;
import java.net.http.HttpResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Runs under the agent, and prints one line for each case: {@code RESULT name: outcome}. */
final class TracedProgram {
    private TracedProgram() {}

    static void main() throws Exception {
        try (SurgeExecutor pool = SurgeExecutor.builder().maxThreads(1).build();
                SurgeExecutor decorated = SurgeExecutor.builder()
                        .maxThreads(1)
                        .taskDecorator(task -> new FutureTask<>(task, null))
                        .build()) {
            reportSubmissions("pool", pool);
            reportSubmissions("decorated", decorated);
            reportSubmissions("partition", SurgeExecutor.builder().name("jobs").buildPartitionOf(pool));
            callInNewTrace(() -> {
                CompletableFuture<String> traceId = new CompletableFuture<>();
                pool.execute(() -> traceId.complete(getTraceId()), 1, TimeUnit.MINUTES);
                return report("pool timed execute", getTraceId(), traceId.get());
            });
            callInNewTrace(() -> {
                CompletableFuture<String> traceId = new CompletableFuture<>();
                waitUntil(() -> pool.tryExecuteNow(() -> traceId.complete(getTraceId())));
                return report("pool tryExecuteNow", getTraceId(), traceId.get());
            });
            callInNewTrace(() -> {
                CompletableFuture<String> traceId = new CompletableFuture<>();
                Thread.ofPlatform().start(() -> traceId.complete(getTraceId()));
                return report("control", getTraceId(), traceId.get());
            });
        }
        reportRequests();
        System.exit(0);
    }

    private static void reportSubmissions(String name, ExecutorService executor) throws Exception {
        for (SubmissionMethod method : SubmissionMethod.values()) {
            callInNewTrace(() ->
                    report(name + " " + method, getTraceId(), method.callOn(executor, TracedProgram::getTraceId)));
            boolean untraced = !TraceId.isValid(method.callOn(executor, TracedProgram::getTraceId));
            System.out.println(
                    "RESULT " + name + " " + method + " with no span: " + (untraced ? "untraced" : "leaked"));
        }
    }

    private static void reportRequests() throws Exception {
        Semaphore release = new Semaphore(0);
        try (var server = InjectingServer.start((path, injected) -> {
            if (path.equals("/hold")) {
                release.acquire();
            } else {
                for (SubmissionMethod method : SubmissionMethod.values()) {
                    report("injected " + method, getTraceId(), method.callOn(injected, TracedProgram::getTraceId));
                }
            }
            return getTraceId();
        })) {
            Http.get(server.uri("/inject"));

            Map<String, CompletableFuture<HttpResponse<String>>> responses = new LinkedHashMap<>();
            for (int i = 0; i < 3; i++) {
                callInNewTrace(() -> responses.put(getTraceId(), Http.getAsync(server.uri("/hold"))));
            }
            SharedExecutor pool = server.executor("web", SharedExecutor.class);
            waitUntil(() -> release.hasQueuedThreads() && pool.getQueueSize() >= 2);
            // Raising the limit dispatches the waiting requests from a thread that has another trace.
            callInNewTrace(() -> {
                pool.setMaxThreads(4);
                return null;
            });
            waitUntil(() -> release.getQueueLength() == 3);
            release.release(3);
            responses.forEach((traceId, response) ->
                    report("request " + traceId, traceId, response.join().body()));
        }
    }

    private static Object report(String name, String expectedTraceId, String actualTraceId) {
        boolean continued = TraceId.isValid(expectedTraceId) && expectedTraceId.equals(actualTraceId);
        System.out.println("RESULT " + name + ": " + (continued ? "continued" : "lost"));
        return continued;
    }

    private static void callInNewTrace(Callable<?> action) throws Exception {
        Span span = GlobalOpenTelemetry.getTracer("test")
                .spanBuilder("test")
                .setNoParent()
                .startSpan();
        try (var _ = span.makeCurrent()) {
            action.call();
        } finally {
            span.end();
        }
    }

    private static String getTraceId() {
        return Span.current().getSpanContext().getTraceId();
    }
}
