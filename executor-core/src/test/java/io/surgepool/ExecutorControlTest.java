package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.FakeRequestSource.ServerTask;
import io.surgepool.config.Setting;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RouteStatistics;
import io.surgepool.monitor.Statistics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server adapter reads from a pool, and how its requests appear in statistics, logs and JFR. */
class ExecutorControlTest extends PoolTestBase {
    @Test
    void serverTaskIsNotTimedButClaimsItsQueueWait() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1).taskDecorator(task -> () -> task.run()));
        FakeRequestSource requests = FakeRequestSource.attachTo(pool);
        List<Long> recordedNanos = new CopyOnWriteArrayList<>();
        pool.onQueueWait(recordedNanos::add);
        pool.onRunTime(recordedNanos::add);
        BlockingTask first = new BlockingTask();
        pool.execute((ServerTask) first::run);
        first.waitUntilStarted(1);
        pool.execute((ServerTask) () -> {
            requests.control.recordQueueWait(SurgeExecutor.claimQueueWaitNanos());
            requests.control.recordRunTime(5);
        });
        advanceClock(3);
        assertThat(requests.control.getOldestQueueWaitNanos()).isEqualTo(3_000_000);

        first.releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);

        assertThat(recordedNanos).containsExactly(3_000_000L, 5L);
        assertThat(pool.statistics().queueWait().count()).isOne();
        assertThat(pool.statistics().runTime().sum()).hasNanos(5);
        assertThat(pool.engine.scheduler.getTotalRunNanos()).isEqualTo(3_000_000);
    }

    @Test
    void poolStatisticsIncludeThePartitionsRequests() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(0, 2));
        SurgeExecutor partition = SurgeExecutor.builder().name("admin").buildPartitionOf(pool);
        FakeRequestSource requests = FakeRequestSource.attachTo(partition);
        FakeRequestSource.attachTo(pool).queueSizeAdjustment = -1;
        requests.queueSizeAdjustment = 4;
        requests.oldestWaiting = Duration.ofSeconds(2);
        for (RejectionReason reason : RejectionReason.values()) {
            requests.reject(reason, reason == RejectionReason.QUEUE_TIMEOUT ? 10 : 1);
        }

        for (SurgeExecutor executor : List.of(pool, partition)) {
            Statistics statistics = executor.statistics();
            assertThat(List.of(statistics.queued(), executor.getQueueSize(), executor.getSubmittedCount()))
                    .containsOnly(4);
            assertThat(statistics.oldestQueued()).hasSeconds(2);
            assertThat(statistics.shed()).isEqualTo(10);
            assertThat(statistics.rejected()).isEqualTo(4);
        }
        assertThat(partition.statistics().requests()).isEqualTo(requests.getStatistics());
    }

    @Test
    void listenerSeesEachChangeOfMaxConcurrency() {
        SurgeExecutor pool = start(newBuilder(0, 10));
        ExecutorControl control = ExecutorControl.of(pool);
        List<Integer> limits = new CopyOnWriteArrayList<>();
        control.addConfigurationListener(() -> limits.add(control.getMaxConcurrency()));

        SurgeExecutor partition =
                SurgeExecutor.builder().name("admin").reservedThreads(3).buildPartitionOf(pool);
        pool.set(Setting.MAX_THREADS, 20);
        partition.close();

        assertThat(limits).containsExactly(7, 17, 20);
    }

    @Test
    void poolIsSaturatedAtItsLimitOrWhenNoThreadCanStart() {
        SurgeExecutor pool = start(newBuilder(0, 2));
        BlockingTask.occupyThreads(pool, 1);
        assertThat(ExecutorControl.of(pool).isSaturated()).isFalse();
        BlockingTask.occupyThreads(pool, 1);
        assertThat(ExecutorControl.of(pool).isSaturated()).isTrue();

        SurgeExecutor threadless = startOnFakeClock(newBuilder(1, 2).threadFactory(_ -> null));
        assertThat(ExecutorControl.of(threadless).isSaturated()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void waitingRequestsCauseAReportThatNamesEachRoute(boolean virtual) {
        try (LogCapture log = new LogCapture("routes")) {
            SurgeExecutor pool =
                    startOnFakeClock(newBuilder(0, 10).name("routes").virtualThreads(virtual));
            FakeRequestSource requests = FakeRequestSource.attachTo(pool);
            BlockingTask handler = new BlockingTask();
            for (String application : List.of("/shop", "/shop", "/a\nb")) {
                pool.execute(() -> {
                    requests.routesByThread.put(Thread.currentThread(), new RouteKey(application, "GET", "/{id}"));
                    handler.run();
                });
            }
            handler.waitUntilStarted(3);
            requests.queueSizeAdjustment = 7;

            advance(pool, 1_000);
            advance(pool, 5_000);

            assertThat(log.lines)
                    .singleElement()
                    .asString()
                    .contains(
                            "has been full for 5 s, with 7 queued",
                            "2 threads in BlockingTask.run for GET /shop/{id} (application /shop)",
                            "1 thread in BlockingTask.run for GET /a\\u000ab/{id}");
            requests.queueSizeAdjustment = 0;
        }
    }

    @Test
    void jfrRecordsAtMostTwentyRoutes(@TempDir Path directory) throws Exception {
        SurgeExecutor pool = startOnFakeClock(newBuilder(0, 1).name("recorded-routes"));
        FakeRequestSource requests = FakeRequestSource.attachTo(pool);
        requests.routes = IntStream.range(0, 50)
                .mapToObj(index -> new RouteStatistics(
                        "/shop",
                        "GET",
                        "/" + index,
                        3,
                        4,
                        5,
                        RouteStatistics.LimitSource.ISOLATION,
                        Duration.ofSeconds(6),
                        0,
                        Map.of(RejectionReason.QUEUE_TIMEOUT, 7L)))
                .toList();
        Path file = directory.resolve("routes.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            advance(pool, 1_000);
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals("io.surgepool.RouteLoad"))
                .filter(event -> event.getString("executor").equals("recorded-routes"))
                .toList();

        assertThat(events).hasSize(20);
        RecordedEvent event = events.getFirst();
        assertThat(event.getString("route")).isEqualTo("GET /shop/0");
        assertThat(Stream.of("running", "waiting", "limit", "rejectedQueueTimeout")
                        .map(event::getLong))
                .containsExactly(3L, 4L, 5L, 7L);
        assertThat(event.getDuration("oldestRunning")).hasSeconds(6);
    }
}
