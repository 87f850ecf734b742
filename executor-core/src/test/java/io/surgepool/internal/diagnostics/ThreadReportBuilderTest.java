package io.surgepool.internal.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Settings;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.worker.RunningTask;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThreadReportBuilderTest {
    @Test
    void workerWhoseTaskEndedAfterTheSampleIsOmitted() throws Exception {
        try (SurgeExecutor pool = SurgeExecutor.builder().maxThreads(1).build()) {
            Thread worker = pool.submit(Thread::currentThread).get();
            await().until(() -> pool.getActiveCount() == 0);
            PartitionQueue partition =
                    new PartitionQueue("pool", new ChunkedTaskQueue(), Settings.defaults(), null, null, 1);
            List<RunningTask> sample = List.of(new RunningTask(worker, partition, 1));

            await().until(() -> worker.getState() == Thread.State.WAITING);

            assertThat(ThreadReportBuilder.build(sample).groups()).isEmpty();
        }
    }
}
