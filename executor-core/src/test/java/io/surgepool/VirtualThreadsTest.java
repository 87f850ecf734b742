package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class VirtualThreadsTest extends PoolTestBase {

    @Test
    void capHoldsAndAWaitingTaskHasNoThread() {
        SurgeExecutor pool = start(SurgeExecutor.builder().virtualThreads(true));

        BlockingTask blockingTask = BlockingTask.submit(pool, 10_000).waitUntilStarted(200);

        waitUntilEqual(() -> pool.statistics().threadsStarted(), 200L);
        assertThat(pool.getActiveCount()).isEqualTo(200);
        assertThat(pool.getQueueSize()).isEqualTo(9_800);
        assertThat(pool.threadReport().toString()).startsWith("200 threads in BlockingTask.run");
        blockingTask.releaseAll();
        waitUntilEqual(pool::getCompletedTaskCount, 10_000L);
        waitUntilEqual(pool::getPoolSize, 0);
    }

    @Test
    void eachTaskHasANewVirtualThread() throws Exception {
        SurgeExecutor pool = start(newBuilder(0, 1).virtualThreads(true).namePrefix("light-"));
        Set<Thread> threads = new HashSet<>();

        for (Future<Thread> ranOn : pool.invokeAll(Collections.<Callable<Thread>>nCopies(50, Thread::currentThread))) {
            threads.add(ranOn.get());
            assertThat(ranOn.get().isVirtual()).isTrue();
        }

        assertThat(threads).hasSize(50).allMatch(thread -> thread.getName().startsWith("light-"));
    }

    @Test
    void reservesAndSheddingApply() throws Exception {
        SurgeExecutor pool =
                startOnFakeClock(newBuilder(0, 3).virtualThreads(true).maxQueueWait(Duration.ofMillis(100)));
        SurgeExecutor admin =
                SurgeExecutor.builder().name("admin").reservedThreads(1).buildPartitionOf(pool);
        BlockingTask.submit(pool, 5).waitUntilStarted(2);

        assertThat(admin.submit(() -> "served").get()).isEqualTo("served");
        advance(pool, 101);

        assertThat(pool.statistics().shed()).isEqualTo(3);
    }
}
