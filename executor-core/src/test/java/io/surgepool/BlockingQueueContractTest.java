package io.surgepool;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.internal.queue.ChunkedTaskQueue;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clauses of the {@link BlockingQueue} Javadoc, and what a queue does as part of a pool. */
class BlockingQueueContractTest extends PoolTestBase {
    private final Runnable first = new BlockingTask();
    private final Runnable second = new BlockingTask();

    @Test
    void fullQueueRejectsEveryInsertionMethod() throws InterruptedException {
        TaskQueue queue = new TaskQueue(1);
        assertThat(queue.remainingCapacity()).isEqualTo(1);
        queue.put(first);

        assertThat(queue.offer(second)).isFalse();
        assertThat(queue.offer(second, 5, MILLISECONDS)).isFalse();
        assertThat(queue.force(second)).isFalse();
        assertThat(queue.force(second, 5, MILLISECONDS)).isFalse();
        assertThatIllegalStateException().isThrownBy(() -> queue.add(second));
        assertThat(queue.remainingCapacity()).isZero();
        assertThat(queue).containsExactly(first);
    }

    @Test
    void nullsAndInvalidCapacitiesAreRejected() {
        TaskQueue queue = new TaskQueue();

        assertThatNullPointerException().isThrownBy(() -> queue.put(null));
        assertThatNullPointerException().isThrownBy(() -> queue.offer(null, 1, SECONDS));
        assertThatNullPointerException().isThrownBy(() -> queue.force(null));
        assertThatNullPointerException().isThrownBy(() -> queue.drainTo(null));
        assertThatIllegalArgumentException().isThrownBy(() -> queue.drainTo(queue));
        assertThatIllegalArgumentException().isThrownBy(() -> new TaskQueue(-2));
    }

    @Test
    void consumersWaitForTasks() throws InterruptedException {
        TaskQueue queue = new TaskQueue();
        assertThat(queue.poll(5, MILLISECONDS)).isNull();
        List<Runnable> taken = new CopyOnWriteArrayList<>();
        waitUntilParked(startThread(() -> taken.add(queue.take())));
        waitUntilParked(startThread(() -> taken.add(queue.poll(1, DAYS))));

        queue.addAll(List.of(first, second));

        waitUntilEqual(() -> Set.copyOf(taken), Set.of(first, second));
    }

    @ParameterizedTest
    @ValueSource(strings = {"poll", "remove", "clear", "drainTo", "iterator", "setCapacity"})
    void everyRemovalMethodUnblocksAProducer(String how) {
        TaskQueue queue = new TaskQueue(1);
        queue.add(first);
        AtomicBoolean added = new AtomicBoolean();
        waitUntilParked(startThread(() -> added.compareAndSet(false, queue.offer(second, 1, DAYS))));

        switch (how) {
            case "poll" -> queue.poll();
            case "remove" -> queue.remove(first);
            case "clear" -> queue.clear();
            case "drainTo" -> queue.drainTo(new ArrayList<>());
            case "setCapacity" -> queue.setCapacity(2);
            default -> {
                Iterator<Runnable> tasks = queue.iterator();
                tasks.next();
                tasks.remove();
            }
        }

        waitUntil(added::get);
    }

    @Test
    void waitsEndOnInterrupt() throws InterruptedException {
        TaskQueue empty = new TaskQueue();
        TaskQueue full = new TaskQueue(0);
        List<Callable<?>> waits =
                List.of(empty::take, () -> empty.poll(1, DAYS), () -> full.offer(first, 1, DAYS), () -> {
                    full.put(first);
                    return null;
                });
        for (Callable<?> wait : waits) {
            FutureTask<?> outcome = new FutureTask<>(wait);
            Thread waiter = new Thread(outcome);
            waiter.start();
            waitUntilParked(waiter);

            waiter.interrupt();

            assertThatThrownBy(outcome::get).hasCauseInstanceOf(InterruptedException.class);
        }
        assertThat(full).isEmpty();
    }

    @Test
    void drainToMovesAtMostMaxElements() {
        TaskQueue queue = new TaskQueue();
        queue.addAll(List.of(first, second, first));
        List<Runnable> drained = new ArrayList<>();

        assertThat(queue.drainTo(drained, -1)).isZero();
        assertThat(queue.drainTo(drained, 2)).isEqualTo(2);
        assertThat(drained).containsExactly(first, second);
        assertThat(queue.drainTo(drained)).isEqualTo(1);
    }

    @Test
    void drainToKeepsTheTaskThatTheTargetRejects() {
        TaskQueue queue = new TaskQueue(2);
        queue.addAll(List.of(first, second));
        BlockingQueue<Runnable> target = new ArrayBlockingQueue<>(1);

        assertThatIllegalStateException().isThrownBy(() -> queue.drainTo(target));

        assertThat(target).containsExactly(first);
        assertThat(queue).containsExactly(second);
        assertThat(queue.remainingCapacity()).isOne();
    }

    @Test
    void failedDrainAfterShutdownLosesNoTaskAndKeepsTheQueueClosed() {
        SurgeExecutor pool = start(newBuilder(0, 1));
        BlockingTask tasks = BlockingTask.submit(pool, 2).waitUntilStarted(1);
        pool.shutdown();

        for (int i = 0; i < 2 * ChunkedTaskQueue.CHUNK_SIZE; i++) {
            assertThatThrownBy(() -> pool.getQueue().drainTo(List.of()))
                    .isInstanceOf(UnsupportedOperationException.class);
            assertThat(pool.getQueue().offer(first)).isFalse();
        }
        tasks.releaseAll();
        pool.close();

        assertThat(tasks.finished).hasValue(2);
        assertThat(pool.getCompletedTaskCount()).isEqualTo(2);
    }

    @Test
    void addingGetsATaskRunAndRemovingStopsIt() throws InterruptedException {
        TaskQueue queue = new TaskQueue();
        BlockingTask early = new BlockingTask();
        queue.add(early);
        SurgeExecutor pool = track(new SurgeExecutor(0, 1, 1, SECONDS, queue));
        early.waitUntilStarted(1);
        BlockingTask removed = new BlockingTask();
        CountDownLatch added = new CountDownLatch(1);
        queue.put(removed);
        queue.put(added::countDown);

        assertThat(queue.remove(removed)).isTrue();
        early.releaseAll();

        await(added);
        assertThat(removed.started).hasValue(0);
        waitUntilEqual(pool::getCompletedTaskCount, 2L);
    }

    @Test
    void shutdownClosesTheQueueAndReleasesProducers() {
        SurgeExecutor pool = start(newBuilder(0, 1).maxQueueSize(0));
        TaskQueue queue = pool.getQueue();
        BlockingTask.occupyThreads(pool, 1);
        FutureTask<Boolean> waiting = new FutureTask<>(() -> queue.force(first, 1, DAYS));
        Thread producer = new Thread(waiting);
        producer.start();
        waitUntilParked(producer);

        pool.shutdown();

        assertThatThrownBy(waiting::get).hasCauseInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(() -> queue.force(first)).isInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(() -> queue.put(first)).isInstanceOf(RejectedExecutionException.class);
        assertThat(queue.offer(first)).isFalse();
    }
}
