package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.NIO;
import static io.surgepool.it.support.ServerXml.NIO2;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.tomcat.SharedExecutor;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.coyote.AbstractProtocol;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting, stopping and starting again. */
class LifecycleTest {
    private static final String POOL = pool("name='cycle' namePrefix='cycle-' maxThreads='4'");
    private static final String POOL_THREAD_PATTERN = ".*cycle.*";

    @ParameterizedTest
    @CsvSource({"false, NIO", "false, NIO2", "true, NIO", "true, NIO2"})
    void aServerStopsAndStartsAgain(boolean listener, String protocol) throws Exception {
        String connector = connector("executor='cycle' " + (protocol.equals("NIO") ? NIO : NIO2));
        String xml = listener ? ServerXml.withListener(POOL, connector) : ServerXml.of(POOL, connector);
        try (var server = TestServer.load(xml)) {
            server.deployServlet("", new ThreadServlet());
            for (int round = 0; round < 2; round++) {
                server.start();
                assertThat(Http.get(server.uri("/")).body()).startsWith("cycle-");
                server.stop();
                waitUntilAsserted(() ->
                        assertThat(LiveThreads.findByName(POOL_THREAD_PATTERN)).isEmpty());
            }
        }
    }

    @Test
    void aStopClosesNio2ConnectionsThoughThePoolIsFull() throws Exception {
        String xml = ServerXml.of(pool("name='cycle' maxThreads='1'"), connector("executor='cycle' " + NIO2));
        try (var server = TestServer.start(xml);
                var idle = new Socket(InetAddress.getLoopbackAddress(), server.port(0))) {
            idle.setSoTimeout(30_000);
            SharedExecutor pool = server.executor("cycle", SharedExecutor.class);
            var protocol = (AbstractProtocol<?>) server.connector(0).getProtocolHandler();
            // NIO2 counts the connection that it is waiting for as well.
            waitUntilAsserted(() -> assertThat(protocol.getConnectionCount()).isEqualTo(2));
            Future<Boolean> blocker = pool.submit(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS));
            waitUntilAsserted(() -> assertThat(pool.getQueueSize()).isZero());

            server.stop();

            waitUntilAsserted(() -> assertThat(blocker).isDone());
            assertThat(idle.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void aPoolRestartsAloneWithItsPartitionAndItsLiveChanges() throws Exception {
        String xml = ServerXml.withListener(
                POOL,
                partition("name='admin' pool='cycle' reservedThreads='1'"),
                connector("executor='cycle'"),
                connector("executor='admin'"));
        try (var server = TestServer.start(xml)) {
            server.deployServlet("", new ThreadServlet());
            SharedExecutor pool = server.executor("cycle", SharedExecutor.class);
            pool.setNamePrefix("cycle-again-");

            pool.stop();
            pool.start();

            assertThat(Http.get(server.uri(0, "/")).body()).startsWith("cycle-again-");
            assertThat(Http.get(server.uri(1, "/")).body()).startsWith("cycle-again-");
        }
    }

    @Test
    void stoppingInterruptsRunningTasksAndCancelsQueuedFutures() throws Exception {
        try (var server = TestServer.start(ServerXml.of(pool("name='web' maxThreads='1'")))) {
            SharedExecutor web = server.executor("web", SharedExecutor.class);
            Future<?> running = occupyThread(web, new CountDownLatch(1));
            List<Future<?>> queued = List.of(web.submit(() -> {}), web.submit(() -> 1), web.submit(() -> {}, 1));

            server.stop();

            assertThat(queued).allMatch(Future::isCancelled);
            assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
            assertThat(server.log().findLines("1 running task(s) interrupted, 3 queued"))
                    .hasSize(1);
            assertThatThrownBy(() -> web.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        }
    }

    @Test
    void stoppingCancelsFuturesInsideJdkWrappers() throws Exception {
        try (var server = TestServer.start(ServerXml.of(pool("name='web' maxThreads='1'")))) {
            SharedExecutor web = server.executor("web", SharedExecutor.class);
            Future<?> running = occupyThread(web, new CountDownLatch(1));
            List<Future<Integer>> queued = List.of(
                    CompletableFuture.supplyAsync(() -> 1, web),
                    new ExecutorCompletionService<Integer>(web).submit(() -> 1));

            server.stop();

            assertThat(queued).allMatch(Future::isCancelled);
            assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void timedExecuteWaitsForCapacity(boolean listener) throws Exception {
        String noQueue = pool("name='web' maxThreads='1' maxQueueSize='0'");
        try (var server = TestServer.start(listener ? ServerXml.withListener(noQueue) : ServerXml.of(noQueue))) {
            SharedExecutor web = server.executor("web", SharedExecutor.class);
            var release = new CountDownLatch(1);
            Future<?> running = occupyThread(web, release);
            var ran = new CountDownLatch(1);
            assertThatThrownBy(() -> web.execute(() -> {}, 10, TimeUnit.MILLISECONDS))
                    .isInstanceOf(RejectedExecutionException.class);

            var caller = new Thread(() -> web.execute(ran::countDown, 1, TimeUnit.MINUTES));
            caller.start();
            waitUntilAsserted(() -> assertThat(caller.getState()).isEqualTo(Thread.State.TIMED_WAITING));
            release.countDown();
            running.get();

            assertThat(ran.await(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private static Future<?> occupyThread(SharedExecutor pool, CountDownLatch release) throws InterruptedException {
        var started = new CountDownLatch(1);
        Future<?> running = pool.submit(() -> {
            started.countDown();
            release.await();
            return null;
        });
        started.await();
        return running;
    }

    @Test
    void onlyTomcatCanShutThePoolDown() throws Exception {
        try (var server = TestServer.start(ServerXml.of(POOL))) {
            SharedExecutor pool = server.executor("cycle", SharedExecutor.class);

            pool.shutdown();
            assertThat(pool.shutdownNow()).isEmpty();
            pool.close();

            List<Callable<String>> tasks = List.of(() -> Thread.currentThread().getName());
            assertThat(pool.isShutdown()).isFalse();
            assertThat(pool.invokeAny(tasks)).startsWith("cycle-");
            assertThat(pool.invokeAll(tasks).get(0).get()).startsWith("cycle-");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedStartLeavesNoThreadsOfThePoolsBeforeIt(boolean listener) {
        String[] pools = {pool("name='cycle' namePrefix='cycle-' daemon='false'"), pool("name='b' maxThreads='0'")};

        assertThatThrownBy(() -> TestServer.start(listener ? ServerXml.withListener(pools) : ServerXml.of(pools)))
                .hasStackTraceContaining("maxThreads=\"0\"");

        waitUntilAsserted(
                () -> assertThat(LiveThreads.findByName(POOL_THREAD_PATTERN)).isEmpty());
    }
}
