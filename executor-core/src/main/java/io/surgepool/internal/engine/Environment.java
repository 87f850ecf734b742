package io.surgepool.internal.engine;

import io.surgepool.internal.util.Ticker;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What a pool takes from the JVM, so that tests can replace it.
 *
 * @param cores how many threads can run at once
 * @param timerStarter starts the thread of the maintenance loop or of the short-task mode
 * @param reportExecutorFactory creates the executor for log messages and thread reports
 */
public record Environment(
        Ticker ticker,
        int cores,
        Consumer<Thread> timerStarter,
        Function<ThreadFactory, Executor> reportExecutorFactory) {
    private static final int MAX_PENDING_REPORTS = 100;

    public static Environment createDefault() {
        return new Environment(
                System::nanoTime,
                Runtime.getRuntime().availableProcessors(),
                Thread::start,
                Environment::createReportExecutor);
    }

    /** Returns a serial executor that has a thread only while it has reports. */
    private static Executor createReportExecutor(ThreadFactory threads) {
        ThreadPoolExecutor executor = new ThreadPoolExecutor(
                0,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_PENDING_REPORTS),
                threads,
                new ThreadPoolExecutor.DiscardPolicy());
        return report -> {
            try {
                executor.execute(report);
            } catch (OutOfMemoryError _) {
                // No thread can start, which is when the operator needs the report most.
                if (executor.remove(report)) {
                    report.run();
                }
            }
        };
    }
}
