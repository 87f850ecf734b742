package io.surgepool.boot;

import static io.surgepool.boot.TomcatCustomizers.customizeConnector;
import static io.surgepool.boot.Waits.TIMEOUT;
import static io.surgepool.boot.Waits.waitUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The same application, with the starter off and on, must look and behave the same through its connector. */
class StockComparisonTest {
    @FunctionalInterface
    private interface Scenario {
        List<?> observe(RunningApplication application) throws Exception;
    }

    private static void assertSameAsStock(
            Map<String, String> connectorAttributes, Scenario scenario, String... properties) throws Exception {
        List<List<?>> observations = new ArrayList<>();
        for (boolean enabled : List.of(false, true)) {
            try (RunningApplication application = RunningApplication.start(
                    customizeConnector(connector -> connectorAttributes.forEach(connector::setProperty)),
                    Stream.concat(Stream.of("surgepool.enabled=" + enabled), Stream.of(properties))
                            .toArray(String[]::new))) {
                assertThat(application.pools().main().isPresent()).isEqualTo(enabled);
                observations.add(scenario.observe(application));
            }
        }
        assertThat(observations.getLast()).isNotEmpty().isEqualTo(observations.getFirst());
    }

    static Stream<Arguments> listConfigurations() {
        return Stream.of(
                Arguments.of(Map.of(), List.of()),
                Arguments.of(
                        Map.of(), List.of("server.tomcat.threads.max=5", "server.tomcat.threads.max-queue-capacity=0")),
                Arguments.of(
                        Map.of("threadsMaxIdleTime", "1234", "threadPriority", "3", "daemon", "false"),
                        List.of("server.tomcat.threads.min-spare=2", "server.tomcat.threads.max-queue-capacity=7")),
                Arguments.of(Map.of("useVirtualThreads", "true", "maxThreads", "1"), List.of()),
                Arguments.of(Map.of(), List.of("spring.threads.virtual.enabled=true", "server.tomcat.threads.max=1")));
    }

    @ParameterizedTest
    @MethodSource("listConfigurations")
    void configurationHasTheSameMeaningAlsoAfterARestart(Map<String, String> attributes, List<String> properties)
            throws Exception {
        assertSameAsStock(
                attributes,
                application -> {
                    List<?> beforeRestart = describeConnector(application);
                    application.context().stop();
                    application.context().start();
                    // A cap of 1 would block here.
                    application.client().send(2, "/block");
                    waitUntil(() -> application.controller().blockedCount.get() == 2);
                    return List.of(beforeRestart, describeConnector(application));
                },
                properties.toArray(String[]::new));
    }

    private static List<?> describeConnector(RunningApplication application) {
        AbstractProtocol<?> protocol = application.getProtocol();
        Thread worker = CompletableFuture.supplyAsync(Thread::currentThread, protocol.getExecutor())
                .join();
        return List.of(
                application.getConnector().getExecutorName(),
                protocol.getMaxThreads(),
                protocol.getMinSpareThreads(),
                protocol.getMaxQueueSize(),
                protocol.getThreadPriority(),
                protocol.getExecutor() instanceof VirtualThreadExecutor,
                protocol.getExecutor() instanceof ThreadPoolExecutor executor ? describeExecutor(executor) : List.of(),
                worker.getName().replaceAll("-\\d+(?=-|$)", "-N"),
                worker.isVirtual(),
                worker.isDaemon(),
                worker.getPriority());
    }

    private static List<?> describeExecutor(ThreadPoolExecutor executor) {
        return List.of(
                executor.getCorePoolSize(),
                executor.getMaximumPoolSize(),
                executor.getKeepAliveTime(MILLISECONDS),
                executor.getThreadRenewalDelay(),
                executor.allowsCoreThreadTimeOut(),
                executor.getQueue() instanceof TaskQueue,
                executor.getQueue().remainingCapacity(),
                executor.isShutdown());
    }

    @Test
    void queueIsVisibleAndResizingTakesEffect() throws Exception {
        assertSameAsStock(
                Map.of(),
                application -> {
                    List<Object> observed = new ArrayList<>();
                    var executor =
                            (ThreadPoolExecutor) application.getProtocol().getExecutor();
                    application.occupyThreads(2, "");
                    application.client().send(3, "/block");
                    waitUntil(() -> executor.getQueue().size() == 3 && executor.getSubmittedCount() == 5);
                    observed.addAll(List.of(
                            executor.getActiveCount(),
                            executor.getPoolSize(),
                            executor.getLargestPoolSize(),
                            executor.getQueue().isEmpty()));

                    // Stock starts threads for queued tasks only when the core size grows.
                    application.getProtocol().setMaxThreads(4);
                    application.getProtocol().setMinSpareThreads(4);
                    waitUntil(() -> application.controller().blockedCount.get() == 4);
                    observed.add(describeConnectorSizes(application));

                    executor.setMaximumPoolSize(5);
                    executor.setCorePoolSize(5);
                    executor.setKeepAliveTime(5, SECONDS);
                    executor.allowCoreThreadTimeOut(true);
                    waitUntil(() -> application.controller().blockedCount.get() == 5
                            && executor.getQueue().isEmpty());
                    observed.add(
                            catchThrowable(() -> executor.setMaximumPoolSize(0)).getClass());
                    observed.add(describeExecutor(executor));
                    return observed;
                },
                "server.tomcat.threads.max=2");
    }

    private static List<Integer> describeConnectorSizes(RunningApplication application) {
        return List.of(
                application.getProtocol().getMaxThreads(),
                application.getProtocol().getMinSpareThreads());
    }

    @Test
    void submittedTasksCanBeInspectedRemovedAndRejected() throws Exception {
        assertSameAsStock(
                Map.of(),
                application -> {
                    var executor =
                            (ThreadPoolExecutor) application.getProtocol().getExecutor();
                    application.occupyThreads(1, "");
                    Runnable task = () -> {};
                    executor.execute(task);
                    Future<?> future = executor.submit(() -> {});
                    List<Object> observed = new ArrayList<>(List.of(
                            executor.getQueue().peek() == task,
                            Arrays.asList(executor.getQueue().toArray()).equals(List.of(task, future)),
                            executor.getQueue().remainingCapacity(),
                            catchThrowable(() -> executor.execute(task)) instanceof RejectedExecutionException));

                    AtomicInteger rejectionCount = new AtomicInteger();
                    executor.setRejectedExecutionHandler((_, _) -> rejectionCount.incrementAndGet());
                    executor.execute(task);
                    future.cancel(false);
                    executor.purge();
                    observed.addAll(List.of(
                            rejectionCount.get(),
                            executor.getQueue().size(),
                            executor.remove(task),
                            executor.getQueue().size()));
                    return observed;
                },
                "server.tomcat.threads.max=1",
                "server.tomcat.threads.max-queue-capacity=2");
    }

    /** The graceful shutdown that applications wrote before Boot had one. */
    @Test
    void shutdownOfTheExecutorWaitsForRunningRequests() throws Exception {
        assertSameAsStock(Map.of(), application -> {
            var executor = (ThreadPoolExecutor) application.getProtocol().getExecutor();
            var response = application.occupyThreads(1, "").getFirst();
            application.getConnector().pause();
            executor.shutdown();
            List<Boolean> whileRunning = List.of(
                    executor.isShutdown(), executor.isTerminating(), executor.awaitTermination(10, MILLISECONDS));
            application.release();
            return List.of(
                    whileRunning,
                    executor.awaitTermination(TIMEOUT.toSeconds(), SECONDS),
                    response.join().statusCode());
        });
    }
}
