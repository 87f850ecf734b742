package io.surgepool.tomcat.internal.request;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Tells whether requests saturate the CPU: the process uses nearly all of its cores, and the threads of running requests
 * use a large part of them. A batch job or the JIT compiler alone does not count. Not thread-safe.
 */
final class CpuMonitor {
    /** The JVM reports the process's CPU time in steps of 10 ms. */
    private static final long MIN_WINDOW_NANOS = 90_000_000;

    private static final double MIN_PROCESS_LOAD = 0.85;
    private static final double MIN_REQUEST_LOAD = 0.4;

    private final LongSupplier processClock;
    private final Supplier<Map<Long, Long>> threadClocks;
    private final int cores;
    private long windowStartNanos;
    private long processStartNanos;
    private Map<Long, Long> threadStartNanos = Map.of();
    private boolean saturated;

    /** {@code threadClocks} gives the CPU time of each running request's thread, by thread ID. */
    CpuMonitor(LongSupplier processClock, Supplier<Map<Long, Long>> threadClocks, int cores, long nowNanos) {
        this.processClock = processClock;
        this.threadClocks = threadClocks;
        this.cores = cores;
        windowStartNanos = nowNanos;
        processStartNanos = processClock.getAsLong();
    }

    /** In a runtime image without {@code jdk.management}, the CPU never counts as saturated. */
    static CpuMonitor createForProcess(Supplier<Collection<Thread>> requestThreads) {
        LongSupplier processClock =
                ModuleLayer.boot().findModule("jdk.management").isPresent()
                        ? ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)::getProcessCpuTime
                        : () -> 0;
        return new CpuMonitor(
                processClock,
                () -> readCpuNanos(requestThreads.get()),
                Runtime.getRuntime().availableProcessors(),
                System.nanoTime());
    }

    /** Virtual threads have no CPU clock, and need none: those that compute are not preempted, so few run at once. */
    static Map<Long, Long> readCpuNanos(Collection<Thread> threads) {
        ThreadMXBean clocks = ManagementFactory.getThreadMXBean();
        Map<Long, Long> cpuNanosById = new HashMap<>();
        for (Thread thread : threads) {
            long cpuNanos = thread.isVirtual() || !clocks.isThreadCpuTimeSupported()
                    ? -1
                    : clocks.getThreadCpuTime(thread.threadId());
            if (cpuNanos >= 0) {
                cpuNanosById.put(thread.threadId(), cpuNanos);
            }
        }
        return cpuNanosById;
    }

    /** Returns the result for the last complete window. */
    boolean isSaturated(long nowNanos) {
        if (nowNanos - windowStartNanos >= MIN_WINDOW_NANOS) {
            double capacityNanos = (double) cores * (nowNanos - windowStartNanos);
            long processNanos = processClock.getAsLong();
            double processLoad = (processNanos - processStartNanos) / capacityNanos;
            Map<Long, Long> threadNanos = processLoad >= MIN_REQUEST_LOAD ? threadClocks.get() : Map.of();
            saturated = processLoad >= MIN_PROCESS_LOAD
                    && estimateRequestNanos(threadNanos) >= MIN_REQUEST_LOAD * capacityNanos;
            windowStartNanos = nowNanos;
            processStartNanos = processNanos;
            threadStartNanos = threadNanos;
        }
        return saturated;
    }

    /** Extrapolates from the threads that ran requests at both ends of the window to the mean number of threads. */
    private double estimateRequestNanos(Map<Long, Long> threadNanos) {
        double meanNanos = threadNanos.entrySet().stream()
                .filter(entry -> threadStartNanos.containsKey(entry.getKey()))
                .mapToLong(entry -> entry.getValue() - threadStartNanos.getOrDefault(entry.getKey(), 0L))
                .average()
                .orElse(0);
        return meanNanos * (threadStartNanos.size() + threadNanos.size()) / 2;
    }
}
