package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded sequences of operations, each checked against a simple model. */
class ModelTest extends PoolTestBase {

    private record NumberedTask(int number) implements Runnable {
        @Override
        public void run() {}
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void queueActsLikeABoundedList(int seed) {
        Random random = new Random(seed);
        int capacity = 2_000;
        TaskQueue queue = new TaskQueue(capacity);
        Deque<Runnable> model = new ArrayDeque<>();

        for (int step = 0; step < 1_500; step++) {
            NumberedTask task = new NumberedTask(random.nextInt(20));
            // Long runs, so that whole chunks fill, empty and are unlinked.
            int run = random.nextInt(3 * ChunkedTaskQueue.CHUNK_SIZE);
            switch (random.nextInt(8)) {
                case 0, 1, 2 -> {
                    for (int i = 0; i < run; i++) {
                        assertThat(queue.offer(task)).isEqualTo(model.size() < capacity && model.add(task));
                    }
                }
                case 3 -> {
                    for (int i = 0; i < run; i++) {
                        assertThat(queue.poll()).isEqualTo(model.poll());
                    }
                }
                case 4 -> assertThat(queue.remove(task)).isEqualTo(model.remove(task));
                case 5, 6 -> assertThat(queue.removeIf(task::equals)).isEqualTo(model.removeIf(task::equals));
                default -> {
                    capacity = random.nextInt(3_000);
                    queue.setCapacity(capacity);
                }
            }
            assertThat(Arrays.equals(queue.toArray(), model.toArray()))
                    .as("step %d", step)
                    .isTrue();
            assertThat(queue.size()).isEqualTo(model.size());
            assertThat(queue.peek()).isEqualTo(model.peek());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void poolActsLikeASemaphoreAndAQueue(int seed) {
        Random random = new Random(seed);
        int max = 3;
        int capacity = 3;
        long completed = 0;
        SurgeExecutor pool = start(newBuilder(1, max).maxQueueSize(capacity).maxIdleTime(Duration.ofMillis(seed % 3)));
        List<BlockingTask> running = new ArrayList<>();
        List<BlockingTask> waiting = new ArrayList<>();

        for (int step = 0; step < 300; step++) {
            int operation = random.nextInt(10);
            if (operation < 4) {
                BlockingTask task = new BlockingTask();
                boolean hasCapacity = running.size() + waiting.size() < max + capacity;
                assertThat(pool.getQueue().offer(task)).as("step %d", step).isEqualTo(hasCapacity && waiting.add(task));
            } else if (operation < 7 && !running.isEmpty()) {
                running.remove(random.nextInt(running.size())).releaseAll();
                completed++;
            } else if (operation == 7 && !waiting.isEmpty()) {
                assertThat(pool.remove(waiting.remove(random.nextInt(waiting.size()))))
                        .isTrue();
            } else if (operation == 8) {
                max = 1 + random.nextInt(6);
                pool.set(Setting.MAX_THREADS, max);
            } else {
                capacity = random.nextInt(5);
                pool.set(Setting.MAX_QUEUE_SIZE, capacity);
            }
            while (running.size() < max && !waiting.isEmpty()) {
                running.add(waiting.remove(0).waitUntilStarted(1));
            }
            waitUntilEqual(pool::getCompletedTaskCount, completed);
            waitUntilEqual(pool::getActiveCount, running.size());
            assertThat(pool.getQueue()).as("step %d", step).containsExactlyElementsOf(waiting);
            assertThat(pool.getSubmittedCount()).isEqualTo(running.size() + waiting.size());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void everyTaskHasOneOutcomeUnderRandomOperations(int seed) throws InterruptedException {
        int producers = 3;
        int each = 40_000;
        AtomicIntegerArray outcomes = new AtomicIntegerArray(producers * each);
        record CountingTask(AtomicIntegerArray outcomes, int number) implements Runnable {
            @Override
            public void run() {
                outcomes.incrementAndGet(number);
            }
        }
        SurgeExecutor pool = start(newBuilder(0, 4)
                .maxIdleTime(Duration.ZERO)
                .set(Setting.THREAD_RENEWAL_DELAY, Duration.ZERO)
                .rejectionHandler((task, rejection) -> task.run()));
        SurgeExecutor other = seed % 2 == 0
                ? pool
                : SurgeExecutor.builder().name("other").reservedThreads(1).buildPartitionOf(pool);
        List<Thread> threads = IntStream.range(0, producers)
                .mapToObj(producer -> startThread(() -> {
                    for (int i = 0; i < each; i++) {
                        (i % 3 == 0 ? other : pool).execute(new CountingTask(outcomes, producer * each + i));
                    }
                    return null;
                }))
                .toList();
        Random random = new Random(seed);

        while (threads.get(0).isAlive()) {
            switch (random.nextInt(5)) {
                case 0 -> pool.set(Setting.MAX_THREADS, 2 + random.nextInt(8));
                case 1 -> pool.set(Setting.MAX_QUEUE_SIZE, random.nextInt(5_000));
                case 2 -> pool.set(Setting.MAX_QUEUE_WAIT, random.nextBoolean() ? Setting.OFF : Duration.ofMillis(1));
                case 3 -> pool.renewThreads();
                default -> Optional.ofNullable(pool.getQueue().poll()).ifPresent(Runnable::run);
            }
        }
        pool.shutdownNow().forEach(Runnable::run);
        for (Thread producer : threads) {
            producer.join();
        }
        pool.close();

        assertThat(IntStream.range(0, outcomes.length()).filter(task -> outcomes.get(task) != 1))
                .isEmpty();
    }
}
