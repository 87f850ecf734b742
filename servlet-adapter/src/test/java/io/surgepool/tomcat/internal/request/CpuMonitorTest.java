package io.surgepool.tomcat.internal.request;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuMonitorTest {
    private static final long MILLISECOND = 1_000_000;

    private long nowNanos;
    private long processNanos = 5_000 * MILLISECOND;
    private long nanosPerThread = 700 * MILLISECOND;
    private int threadCount = 10;

    private CpuMonitor createMonitor(int cores) {
        return new CpuMonitor(
                () -> processNanos,
                () -> LongStream.range(0, threadCount).boxed().collect(toMap(id -> id, _ -> nanosPerThread)),
                cores,
                nowNanos);
    }

    private boolean advanceWindow(CpuMonitor monitor, long processMillis, long millisPerThread) {
        nowNanos += 100 * MILLISECOND;
        processNanos += processMillis * MILLISECOND;
        nanosPerThread += millisPerThread * MILLISECOND;
        return monitor.isSaturated(nowNanos);
    }

    @ParameterizedTest
    @CsvSource({"1, 90, 8, true", "1, 80, 8, false", "1, 100, 1, false", "4, 100, 10, false", "4, 350, 30, true"})
    void processAndRequestsMustBothUseTheCores(int cores, long processMillis, long millisPerThread, boolean expected) {
        CpuMonitor monitor = createMonitor(cores);
        advanceWindow(monitor, processMillis, millisPerThread);

        assertThat(advanceWindow(monitor, processMillis, millisPerThread)).isEqualTo(expected);
    }

    @Test
    void requestsThatStartWithinTheWindowCount() {
        CpuMonitor monitor = createMonitor(1);
        advanceWindow(monitor, 50, 5);
        threadCount = 50;

        assertThat(advanceWindow(monitor, 100, 3)).isTrue();
    }

    @Test
    void resultChangesOnlyAtTheEndOfAWindow() {
        CpuMonitor monitor = createMonitor(1);
        advanceWindow(monitor, 100, 10);
        advanceWindow(monitor, 100, 10);

        assertThat(monitor.isSaturated(nowNanos + 50 * MILLISECOND)).isTrue();
        assertThat(advanceWindow(monitor, 0, 0)).isFalse();
    }

    @Test
    void onlyLivePlatformThreadsHaveAClock() {
        Thread current = Thread.currentThread();
        Map<Long, Long> cpuNanos = CpuMonitor.readCpuNanos(List.of(
                current,
                Thread.ofVirtual().unstarted(() -> {}),
                Thread.ofPlatform().unstarted(() -> {})));

        assertThat(cpuNanos).containsOnlyKeys(current.threadId());
        assertThat(cpuNanos.get(current.threadId())).isPositive();
    }
}
