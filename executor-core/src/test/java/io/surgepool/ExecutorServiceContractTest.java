package io.surgepool;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.internal.engine.Environment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The clauses of the {@link ExecutorService} Javadoc, and {@code stop}. */
class ExecutorServiceContractTest extends PoolTestBase {
    private static final Callable<Integer> FAILS = () -> Integer.parseInt("x");

    private static Callable<Integer> blocking(BlockingTask blockingTask) {
        return () -> {
            blockingTask.run();
            return 0;
        };
    }

    @Test
    void submitGivesTheResult() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 1));

        assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
        assertThat(pool.submit(() -> {}, "given").get()).isEqualTo("given");
        assertThat(pool.submit(() -> {}).get()).isNull();
        assertThat(pool.submit(Thread::currentThread).get()).isNotSameAs(Thread.currentThread());
    }

    @Test
    void nullsAreRejected() {
        SurgeExecutor pool = start(newBuilder(0, 1));
        List<Callable<Integer>> withNull = Arrays.asList(() -> 1, null);

        assertThatNullPointerException().isThrownBy(() -> pool.execute(null));
        assertThatNullPointerException()
                .isThrownBy(() -> pool.submit((Runnable) null).get());
        assertThatNullPointerException()
                .isThrownBy(() -> pool.submit((Callable<?>) null).get());
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAll(null));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAll(withNull));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAny(null));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAny(withNull));
        assertThatNullPointerException().isThrownBy(() -> pool.invokeAny(List.of(() -> 1), 1, null));
    }

    @Test
    void cancellingInterruptsOnlyThatTask() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 1));
        BlockingTask running = new BlockingTask();
        BlockingTask queued = new BlockingTask();
        Future<?> first = pool.submit(running);
        Future<?> second = pool.submit(queued);
        Future<Boolean> third = pool.submit(Thread::interrupted);
        running.waitUntilStarted(1);

        assertThat(second.cancel(true)).isTrue();
        assertThat(first.cancel(true)).isTrue();

        assertThat(third.get()).isFalse();
        assertThat(running.interrupted).hasValue(1);
        assertThat(queued.started).hasValue(0);
    }

    @Test
    void invokeAllReturnsDoneFuturesInOrder() throws Exception {
        List<Future<Integer>> futures = start(newBuilder(0, 2)).invokeAll(List.of(() -> 1, FAILS, () -> 3));

        assertThat(futures).allMatch(Future::isDone);
        assertThat(futures.get(0).get()).isEqualTo(1);
        assertThatThrownBy(futures.get(1)::get).hasCauseInstanceOf(NumberFormatException.class);
        assertThat(futures.get(2).get()).isEqualTo(3);
    }

    @Test
    void timedInvokeAllCancelsTheUnfinished() throws InterruptedException {
        List<Callable<Integer>> tasks = Collections.nCopies(3, blocking(new BlockingTask()));

        assertThat(start(newBuilder(0, 1)).invokeAll(tasks, 10, MILLISECONDS))
                .hasSize(3)
                .allMatch(Future::isCancelled);
    }

    @Test
    void invokeAnyGivesASuccessAndCancelsTheRest() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 3));

        assertThat(pool.invokeAny(List.of(blocking(new BlockingTask()), FAILS, () -> 7)))
                .isEqualTo(7);

        waitUntilEqual(pool::getSubmittedCount, 0);
    }

    @Test
    void invokeAnyReportsWhyItHasNoResult() {
        SurgeExecutor pool = start(newBuilder(0, 2));
        List<Callable<Integer>> blocked = List.of(blocking(new BlockingTask()));

        assertThatIllegalArgumentException().isThrownBy(() -> pool.invokeAny(List.<Callable<Integer>>of()));
        assertThatThrownBy(() -> pool.invokeAny(List.of(FAILS, FAILS)))
                .isInstanceOf(ExecutionException.class)
                .hasCauseInstanceOf(NumberFormatException.class);
        assertThatThrownBy(() -> pool.invokeAny(blocked, 10, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> pool.invokeAny(blocked)).isInstanceOf(InterruptedException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> pool.invokeAll(blocked)).isInstanceOf(InterruptedException.class);

        waitUntilEqual(pool::getSubmittedCount, 0);
    }

    @Test
    void shutdownRunsWhatWasAcceptedAndRejectsTheRest() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(2, 2));
        BlockingTask blockingTask = BlockingTask.submit(pool, 5);
        assertThat(pool.isShutdown()).isFalse();

        pool.shutdown();
        pool.shutdown();

        assertThat(pool.isShutdown()).isTrue();
        assertThat(submitUntilRejected(pool, blockingTask)).isZero();
        assertThatThrownBy(() -> pool.invokeAny(List.of(() -> 1))).isInstanceOf(RejectedExecutionException.class);
        assertThat(pool.awaitTermination(10, MILLISECONDS)).isFalse();
        assertThat(pool.isTerminated()).isFalse();
        blockingTask.releaseAll();
        assertThat(pool.awaitTermination(TIMEOUT.toSeconds(), SECONDS)).isTrue();
        assertThat(blockingTask.finished).hasValue(5);
    }

    @Test
    void idlePoolIsNotTerminatedBeforeShutdown() throws InterruptedException {
        SurgeExecutor pool = start(newBuilder(0, 1));

        assertThat(pool.awaitTermination(1, MILLISECONDS)).isFalse();
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> pool.awaitTermination(1, DAYS)).isInstanceOf(InterruptedException.class);
    }

    @Test
    void shutdownNowInterruptsAndReturnsTheCallersOwnTasks() {
        SurgeExecutor pool = start(newBuilder(0, 2).taskDecorator(task -> () -> task.run()));
        BlockingTask running = BlockingTask.occupyThreads(pool, 2);
        BlockingTask first = BlockingTask.submit(pool, 1);
        BlockingTask removed = BlockingTask.submit(pool, 1);
        BlockingTask last = BlockingTask.submit(pool, 1);

        assertThat(pool.remove(removed)).isTrue();
        assertThat(pool.shutdownNow()).containsExactly(first, last);

        waitUntilEqual(running.interrupted::get, 2);
    }

    @Test
    void decoratorCarriesContextFromTheSubmitter() throws Exception {
        ThreadLocal<String> trace = new ThreadLocal<>();
        SurgeExecutor pool = start(newBuilder(0, 1).taskDecorator(task -> {
            String captured = trace.get();
            return () -> {
                trace.set(captured);
                task.run();
            };
        }));

        trace.set("request 7");

        assertThat(pool.submit(trace::get).get()).isEqualTo("request 7");
    }

    @Test
    void terminationEndsEveryThreadOfThePool() {
        List<Thread> threads = new CopyOnWriteArrayList<>();
        Consumer<Thread> timerStarter = timer -> {
            threads.add(timer);
            timer.start();
        };
        SurgeExecutor pool = start(newBuilder(5, 5)
                .environment(new Environment(System::nanoTime, 2, timerStarter, _ -> Runnable::run))
                .threadFactory(worker -> {
                    Thread thread = new Thread(worker);
                    threads.add(thread);
                    return thread;
                }));
        assertThat(threads).hasSize(6).allMatch(Thread::isAlive);

        pool.close();

        waitUntil(() -> threads.stream().noneMatch(Thread::isAlive));
    }

    @Test
    void closeWaitsForAllTasks() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 1));
        BlockingTask blockingTask = BlockingTask.submit(pool, 3);
        AutoCloseable closeable = pool;
        Thread closer = startThread(() -> {
            closeable.close();
            return null;
        });
        waitUntil(pool::isShutdown);
        assertThat(closer.isAlive()).isTrue();

        blockingTask.releaseAll();
        closer.join();

        assertThat(blockingTask.finished).hasValue(3);
        assertThat(pool.isTerminated()).isTrue();
        closeable.close();
    }

    @Test
    void interruptedCloseStopsTasksAndKeepsTheInterrupt() {
        SurgeExecutor pool = start(newBuilder(0, 1));
        BlockingTask running = BlockingTask.occupyThreads(pool, 1);
        Future<?> queued = pool.submit(() -> {});
        Thread.currentThread().interrupt();

        pool.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(pool.isTerminated()).isTrue();
        assertThat(running.interrupted).hasValue(1);
        assertThat(queued.isCancelled()).isTrue();
    }

    @Test
    void stopLetsWorkFinishWithinTheLimit() {
        SurgeExecutor pool = start(newBuilder(0, 2));
        BlockingTask blockingTask = BlockingTask.submit(pool, 5);
        startThread(() -> {
            waitUntil(pool::isShutdown);
            blockingTask.releaseAll();
            return null;
        });

        assertThat(pool.stop(TIMEOUT)).isEqualTo(new SurgeExecutor.CutOff(0, List.of()));

        assertThat(blockingTask.finished).hasValue(5);
        assertThat(pool.getPoolSize()).isZero();
    }

    @Test
    void stopReportsAndCancelsUnfinishedTasks() {
        SurgeExecutor pool = start(newBuilder(0, 2));
        BlockingTask running = BlockingTask.occupyThreads(pool, 2);
        List<Future<?>> queued =
                Stream.<Future<?>>generate(() -> pool.submit(() -> {})).limit(3).toList();

        SurgeExecutor.CutOff cutOff = pool.stop(Duration.ofMillis(50));

        assertThat(cutOff.interrupted()).isEqualTo(2);
        assertThat(cutOff.notRun()).hasSize(3);
        assertThat(queued).allMatch(Future::isCancelled);
        waitUntilEqual(running.interrupted::get, 2);
    }
}
