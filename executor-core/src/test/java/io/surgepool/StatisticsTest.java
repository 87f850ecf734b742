package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.surgepool.config.Setting;
import io.surgepool.internal.metrics.SlidingWindowHistogram;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.tuning.ShortTaskMode;
import io.surgepool.monitor.Timing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statistics, reports, log lines and Flight Recorder events. */
class StatisticsTest extends PoolTestBase {

    @Test
    void waitsAreMeasuredAndLeaveTheWindowAfterAMinute() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        List<Long> recordedMillis = new CopyOnWriteArrayList<>();
        pool.onQueueWait(nanos -> recordedMillis.add(nanos / 1_000_000));
        BlockingTask tasks = BlockingTask.submit(pool, 3);

        for (int i = 1; i <= 3; i++) {
            tasks.waitUntilStarted(i);
            advance(pool, 50);
            if (i == 2) {
                assertThat(pool.statistics().oldestQueued()).isEqualTo(Duration.ofMillis(150));
            }
            advance(pool, 50);
            tasks.releaseOne();
        }
        waitUntilEqual(pool::getSubmittedCount, 0);

        Timing waits = pool.statistics().queueWait();
        assertThat(waits.count()).isEqualTo(3);
        assertThat(waits.sum()).isEqualTo(Duration.ofMillis(300));
        assertThat(waits.max()).isEqualTo(Duration.ofMillis(200));
        assertThat(pool.statistics().runTime().max()).isEqualTo(Duration.ofMillis(100));
        assertThat(recordedMillis).containsExactly(0L, 100L, 200L);
        advance(pool, 1_000);
        advance(pool, 45_000);
        assertThat(pool.statistics().queueWait()).isEqualTo(waits);
        advance(pool, 15_000);
        Duration none = Duration.ZERO;
        assertThat(pool.statistics().queueWait()).isEqualTo(new Timing(0, none, none, none, none, none));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void percentilesAreWithinFivePercent(int seed) {
        Random random = new Random(seed);
        SlidingWindowHistogram histogram = new SlidingWindowHistogram(4);
        long[] values = LongStream.generate(() -> (long) Math.pow(10, random.nextDouble() * (2 + 2 * seed)))
                .limit(10_000)
                .sorted()
                .toArray();
        Arrays.stream(values).forEach(value -> histogram.record(random.nextInt(), value, 1));

        Timing timing = SlidingWindowHistogram.summarize(List.of(histogram));

        assertThat(timing.p50().toNanos()).isCloseTo(values[4_999], withinPercentage(5));
        assertThat(timing.p90().toNanos()).isCloseTo(values[8_999], withinPercentage(5));
        assertThat(timing.p99().toNanos()).isCloseTo(values[9_899], withinPercentage(5));
        assertThat(timing.max().toNanos()).isEqualTo(values[9_999]);
    }

    @Test
    void sampledTimingRepresentsAllTasks() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        pool.engine.tuning.shortTaskMode.publishTime(true);
        BlockingTask runningTask = BlockingTask.occupyThreads(pool, 1);
        for (int i = 0; i < 100_000; i++) {
            pool.execute(() -> advanceClock(1));
        }

        runningTask.releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);

        Timing waits = pool.statistics().queueWait();
        assertThat(waits.count()).isCloseTo(100_000, withinPercentage(5));
        assertThat(waits.p50().toMillis()).isCloseTo(50_000, withinPercentage(5));
        assertThat(waits.p99().toMillis()).isCloseTo(99_000, withinPercentage(5));
        assertThat(pool.statistics().runTime().p99().toNanos()).isCloseTo(1_000_000, withinPercentage(5));
    }

    @Test
    void queueWaitIsClaimedOnce() throws Exception {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        Future<List<Long>> claims =
                pool.submit(() -> List.of(SurgeExecutor.claimQueueWaitNanos(), SurgeExecutor.claimQueueWaitNanos()));

        advance(pool, 70);
        blockingTask.releaseAll();

        assertThat(claims.get()).containsExactly(70_000_000L, 0L);
        assertThat(SurgeExecutor.claimQueueWaitNanos()).isEqualTo(-1);
    }

    @Test
    void unsampledTaskClaimsItsOwnQueueWait() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        ShortTaskMode mode = pool.engine.tuning.shortTaskMode;
        BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);
        int tasks = 3 * ChunkedTaskQueue.CHUNK_SIZE;
        List<Long> waitedMillis = new CopyOnWriteArrayList<>();
        mode.publishTime(true);
        for (int i = 0; i < tasks; i++) {
            pool.execute(() -> waitedMillis.add(SurgeExecutor.claimQueueWaitNanos() / 1_000_000));
            advanceClock(1);
            mode.publishTime(true);
        }

        blockingTask.releaseAll();
        waitUntilEqual(pool::getSubmittedCount, 0);

        assertThat(waitedMillis)
                .isEqualTo(LongStream.range(0, tasks).mapToObj(i -> tasks - i).toList());
    }

    @Test
    void stuckTasksAreGroupedAndReportedOnceWithoutInterrupting() {
        try (LogCapture log = new LogCapture("stuck")) {
            SurgeExecutor pool = startOnFakeClock(newBuilder(0, 10).name("stuck"));
            BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 3);
            advance(pool, 59_000);
            assertThat(pool.statistics().stuckThreads()).isZero();

            for (int i = 0; i < 100; i++) {
                advance(pool, 2_000);
            }

            assertThat(pool.statistics().stuckThreads()).isEqualTo(3);
            assertThat(pool.threadReport()).hasToString("3 threads in BlockingTask.run, longest 259 s");
            assertThat(log.lines)
                    .singleElement()
                    .asString()
                    .contains("3 task(s) running for more than 60s", "3 threads in BlockingTask.run, longest 61 s");
            assertThat(blockingTask.interrupted).hasValue(0);
        }
    }

    @Test
    void poolThatStaysFullIsReportedOnceAMinute() {
        try (LogCapture log = new LogCapture("full")) {
            SurgeExecutor pool =
                    startOnFakeClock(newBuilder(0, 2).name("full").set(Setting.STUCK_THRESHOLD, Setting.OFF));
            BlockingTask.submit(pool, 5).waitUntilStarted(2);

            for (int second = 0; second < 100; second++) {
                advance(pool, 1_000);
            }

            assertThat(log.lines).hasSize(2).allMatch(line -> line.contains("2 threads in BlockingTask.run"));
            assertThat(log.lines.get(0)).contains("has been full for 5 s, with 3 queued");
        }
    }

    @Test
    void backlogIsNotReportedAsFullWhileAThreadRunsNothing() {
        Semaphore startPermits = new Semaphore(1);
        ThreadFactory delayingFactory = worker -> new Thread(() -> {
            startPermits.acquireUninterruptibly();
            worker.run();
        });
        try (LogCapture log = new LogCapture("backlog")) {
            SurgeExecutor pool =
                    startOnFakeClock(newBuilder(0, 2).name("backlog").threadFactory(delayingFactory));
            BlockingTask blockingTask = BlockingTask.submit(pool, 5).waitUntilStarted(1);
            try {
                advance(pool, 1_000);
                advance(pool, 10_000);
                assertThat(log.lines).isEmpty();
            } finally {
                startPermits.release();
            }

            blockingTask.waitUntilStarted(2);
            advance(pool, 1_000);
            advance(pool, 5_000);

            assertThat(log.lines).singleElement().asString().contains("has been full for 5 s, with 3 queued");
        }
    }

    @Test
    void overloadLogsStartSummaryAndEnd() {
        try (LogCapture log = new LogCapture("episode")) {
            SurgeExecutor pool =
                    startOnFakeClock(newBuilder(0, 1).name("episode").maxQueueSize(0));
            BlockingTask blockingTask = BlockingTask.occupyThreads(pool, 1);

            for (int second = 0; second < 100; second++) {
                if (second < 90) {
                    submitUntilRejected(pool, blockingTask);
                } else if (second == 90) {
                    blockingTask.releaseAll();
                    waitUntilEqual(pool::getActiveCount, 0);
                }
                advance(pool, 1_000);
            }

            assertThat(log.lines)
                    .filteredOn(line -> line.contains("overloaded"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("has begun to reject work"),
                            line -> assertThat(line).contains("still overloaded: 61 rejected"),
                            line -> assertThat(line).contains("no longer overloaded: 90 rejected in 90 s"));
        }
    }

    @Test
    void overloadDoesNotEndWhileTheSameTasksHang() {
        try (LogCapture log = new LogCapture("hang")) {
            SurgeExecutor pool = startOnFakeClock(newBuilder(0, 3).name("hang").maxQueueSize(0));
            BlockingTask hung = BlockingTask.occupyThreads(pool, 2);
            BlockingTask longRunning = BlockingTask.occupyThreads(pool, 1);
            submitUntilRejected(pool, hung);
            for (int second = 0; second < 30; second++) {
                advance(pool, 1_000);
            }
            assertThat(log.lines).isNotEmpty().noneMatch(line -> line.contains("no longer overloaded"));

            hung.releaseAll();
            waitUntilEqual(pool::getActiveCount, 1);
            advance(pool, 1_000);

            assertThat(log.lines).last().asString().contains("no longer overloaded: 1 rejected");
            assertThat(longRunning.finished).hasValue(0);
        }
    }

    @Test
    void blockedLogHandlerDoesNotDelayShedding() {
        BlockingTask logging = new BlockingTask();
        try (LogCapture log = new LogCapture("slow-log", logging)) {
            SurgeExecutor pool = start(newBuilder(1, 1)
                    .name("slow-log")
                    .maxQueueSize(1)
                    .maxQueueWait(Duration.ofMillis(1))
                    .triage(task -> task instanceof NamedTask ? Triage.Verdict.SHEDDABLE : Triage.Verdict.PATIENT));
            BlockingTask.occupyThreads(pool, 1);
            pool.execute(new NamedTask("first"));
            logging.waitUntilStarted(1);

            pool.execute(new NamedTask("second"));

            waitUntilEqual(() -> pool.statistics().shed(), 2L);
            assertThat(log.lines).singleElement().asString().contains("is overloaded");
        } finally {
            logging.releaseAll();
        }
    }

    @Test
    void liveChangeIsLoggedOnOneLine() {
        try (LogCapture log = new LogCapture("changing")) {
            SurgeExecutor pool = start(newBuilder(0, 5).name("changing"));

            pool.update(settings -> settings.with("maxThreads", "7").with("namePrefix", "{0}%s-"));
            pool.set(Setting.MAX_THREADS, 7);

            assertThat(log.lines)
                    .containsExactly("Surgepool pool \"changing\" changed maxThreads from \"5\" to \"7\","
                            + " namePrefix from \"tomcat-exec-\" to \"{0}%s-\"");
        }
    }

    @Test
    void runTimeListenerReceivesEachTaskUntilRemoved() {
        SurgeExecutor pool = startOnFakeClock(newBuilder(1, 1));
        List<Long> runNanos = new CopyOnWriteArrayList<>();
        Runnable removeListener = pool.onRunTime(runNanos::add);

        pool.execute(() -> advanceClock(7));
        waitUntilEqual(pool::getSubmittedCount, 0);
        removeListener.run();
        pool.execute(() -> advanceClock(9));
        waitUntilEqual(pool::getSubmittedCount, 0);

        assertThat(runNanos).containsExactly(7_000_000L);
    }

    @Test
    void saturationAndStuckTasksAreFlightRecorderEvents(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            SurgeExecutor pool =
                    startOnFakeClock(newBuilder(0, 1).name("recorded").namePrefix("recorded-"));
            BlockingTask.submit(pool, 4).waitUntilStarted(1);
            advance(pool, 61_000);
            advance(pool, 1_000);
            recording.stop();
            recording.dump(file);
        }

        Map<String, RecordedEvent> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.hasField("executor")
                        && event.getString("executor").equals("recorded"))
                .collect(Collectors.toMap(event -> event.getEventType().getName(), event -> event));

        assertThat(events.get("io.surgepool.Saturated").getInt("queued")).isEqualTo(3);
        assertThat(events.get("io.surgepool.StuckTask").getDuration("runningFor"))
                .isEqualTo(Duration.ofSeconds(61));
        assertThat(events.get("io.surgepool.StuckTask").getThread("worker").getJavaName())
                .isEqualTo("recorded-1");
    }
}
