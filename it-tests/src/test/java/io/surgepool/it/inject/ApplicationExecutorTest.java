package io.surgepool.it.inject;

import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.Waits.waitUntil;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.surgepool.TaskQueue;
import io.surgepool.config.Setting;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Waits;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.inject.Applications;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.catalina.Context;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two applications share a pool of one thread, which the test can block. */
class ApplicationExecutorTest {
    private final CountDownLatch release = new CountDownLatch(1);
    private final AtomicInteger runCount = new AtomicInteger();
    private final Callable<Integer> countingTask = runCount::incrementAndGet;

    private TestServer server;
    private SharedExecutor shared;
    private Context applicationContext;
    private ExecutorService applicationExecutor;
    private ExecutorService otherExecutor;

    @BeforeEach
    void start() throws Exception {
        server = TestServer.start(
                ServerXml.withListener(pool("name='web' namePrefix='web-' maxThreads='1' drainTimeout='0'")));
        shared = server.executor("web", SharedExecutor.class);
        applicationContext = server.deployServlet("/shop", new ThreadServlet());
        applicationExecutor = Applications.executorsOf(applicationContext).get("web");
        otherExecutor = Applications.executorsOf(server.deployServlet("/neighbour", new ThreadServlet()))
                .get("web");
    }

    @AfterEach
    void stop() throws Exception {
        release.countDown();
        server.close();
    }

    private Future<Boolean> blockWorker(ExecutorService executor) throws InterruptedException {
        var running = new CountDownLatch(1);
        Future<Boolean> blockingTask = executor.submit(() -> {
            running.countDown();
            return release.await(60, SECONDS);
        });
        assertThat(running.await(60, SECONDS)).isTrue();
        return blockingTask;
    }

    private static <T> Future<T> runInBackground(Callable<T> call) {
        var future = new FutureTask<>(call);
        var thread = new Thread(future);
        thread.setDaemon(true);
        thread.start();
        return future;
    }

    @ParameterizedTest
    @ValueSource(strings = {"application", "executor"})
    void stopCancelsEveryKindOfQueuedFuture(String stopped) throws Exception {
        var _ = blockWorker(otherExecutor);
        applicationExecutor.execute(runCount::incrementAndGet);
        Future<Integer> submitted = applicationExecutor.submit(countingTask);
        var own = new FutureTask<>(countingTask);
        applicationExecutor.execute(own);
        var supplied = CompletableFuture.supplyAsync(runCount::incrementAndGet, applicationExecutor);
        var applied = CompletableFuture.completedFuture(1).thenApplyAsync(runCount::addAndGet, applicationExecutor);
        var completions = new ExecutorCompletionService<Integer>(applicationExecutor);
        Future<Integer> completion = completions.submit(countingTask);
        Future<Integer> wrapped = new ExecutorCompletionService<Integer>(
                        Executors.unconfigurableExecutorService(applicationExecutor))
                .submit(countingTask);
        Future<Integer> any = runInBackground(() -> applicationExecutor.invokeAny(List.of(countingTask, countingTask)));
        Future<List<Future<Integer>>> all =
                runInBackground(() -> applicationExecutor.invokeAll(List.of(countingTask, countingTask)));
        TaskQueue queue = shared.surgeExecutor().orElseThrow().getQueue();
        waitUntil(() -> queue.size() == 11);

        if (stopped.equals("application")) {
            server.undeploy("/shop");
        } else {
            shared.stop();
        }

        assertThat(List.of(submitted, own, supplied, applied, completion, wrapped))
                .allMatch(Future::isCancelled);
        assertThat(completions.poll()).isSameAs(completion);
        assertThatThrownBy(() -> any.get(60, SECONDS)).hasRootCauseInstanceOf(CancellationException.class);
        assertThat(all.get(60, SECONDS)).hasSize(2).allMatch(Future::isCancelled);
        assertThat(queue).isEmpty();
        assertThat(runCount).hasValue(0);
    }

    @Test
    void undeployDoesNotAffectRunningTasksOrOtherApplications() throws Exception {
        Future<Boolean> running = blockWorker(applicationExecutor);
        Future<Integer> otherFuture = otherExecutor.submit(countingTask);

        server.undeploy("/shop");
        release.countDown();

        assertThat(running.get(60, SECONDS)).isTrue();
        assertThat(otherFuture.get(60, SECONDS)).isEqualTo(1);
        assertThat(applicationExecutor.isShutdown()).isTrue();
        assertThatThrownBy(() -> applicationExecutor.submit(countingTask))
                .isInstanceOf(RejectedExecutionException.class);
        assertThatIllegalStateException().isThrownBy(() -> Applications.executorsOf(applicationContext));
    }

    @Test
    void aTaskSubmittedDuringAnUndeployRunsOrIsCancelledOrIsRejected() throws Exception {
        Future<?> submitter = runInBackground(() -> {
            while (true) {
                try {
                    applicationExecutor.submit(countingTask).get();
                } catch (CancellationException _) {
                    assertThat(applicationExecutor.isShutdown()).isTrue();
                }
            }
        });
        waitUntil(() -> runCount.get() > 0);

        server.undeploy("/shop");

        assertThatThrownBy(() -> submitter.get(60, SECONDS)).hasCauseInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void theSameExecutorWorksAfterThePoolRestarts() throws Exception {
        shared.stop();
        assertThatThrownBy(() -> applicationExecutor.submit(countingTask))
                .isInstanceOf(RejectedExecutionException.class);
        shared.start();

        assertThat(applicationExecutor.submit(countingTask).get(60, SECONDS)).isEqualTo(1);
    }

    @Test
    void underOverloadATaskIsRejectedOrWaitsForThePool() throws Exception {
        shared.setMaxQueueSize(1);
        shared.update(settings -> settings.with(Setting.MAX_QUEUE_WAIT, Duration.ofMillis(1)));
        var _ = blockWorker(otherExecutor);
        Future<String> queued =
                applicationExecutor.submit(() -> Thread.currentThread().getName());

        assertThatThrownBy(() -> applicationExecutor.submit(countingTask))
                .isInstanceOf(RejectedExecutionException.class);
        await().during(Duration.ofMillis(200)).atMost(Waits.TIMEOUT).until(() -> !queued.isDone());
        release.countDown();

        assertThat(queued.get(60, SECONDS)).matches("web-\\d+");
        assertThat(runCount).hasValue(0);
    }

    @Test
    void theNextTaskDoesNotInheritTheClassLoader() throws Exception {
        Callable<ClassLoader> loader = () -> Thread.currentThread().getContextClassLoader();

        assertThat(applicationExecutor.submit(loader).get(60, SECONDS))
                .isSameAs(applicationContext.getLoader().getClassLoader());
        assertThat(shared.submit(loader).get(60, SECONDS)).isSameAs(Context.class.getClassLoader());
    }
}
