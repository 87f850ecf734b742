package io.surgepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.internal.engine.Environment;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Behavior that depends on the JVM's exit, heap or module options. */
class ForkedJvmTest {
    @TempDir
    Path directory;

    @Test
    void acceptedTasksRunAfterMainReturns() throws Exception {
        assertThat(runProgram(ReturnFromMain.class)).isEqualTo("x".repeat(6));
    }

    @Test
    void poolWithDaemonThreadsDoesNotKeepTheJvmAlive() throws Exception {
        assertThat(runProgram(DaemonPool.class)).isEqualTo("running");
    }

    @Test
    void stopCancelsWrappedFuturesIfThePackageIsOpen() throws Exception {
        assertThat(runProgram(WrappedFutures.class, "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED"))
                .isEqualTo("true true");
    }

    @Test
    void poolNeedsOnlyJavaBase() throws Exception {
        assertThat(runProgram(StuckTask.class, "--limit-modules=java.base")).isEqualTo("1");
        assertThat(Files.readString(directory.resolve("stderr"))).doesNotContain("Error", "Exception");
    }

    @Test
    void poolRecoversFromAFullHeap() throws Exception {
        assertThat(runProgram(FullHeap.class, "-Xmx16m", "-XX:+UseSerialGC", "-XX:-UseTLAB"))
                .isEqualTo("recovered ".repeat(FullHeap.ROUND_COUNT));
    }

    // A static initializer that fails on a full heap leaves its class unusable after the heap is freed.
    @Test
    void noStaticInitializerRunsAfterThePoolIsBuilt() throws Exception {
        String log =
                runProgram(EveryTaskOutcome.class, "-Xlog:class+init=info:stdout:none", "--limit-modules=java.base");

        List<String> initializers = log.lines()
                .filter(line -> line.contains(" Initializing '") && !line.contains("(no method)"))
                .toList();
        Predicate<String> isMarker = line -> line.contains("'io/surgepool/ForkedJvmTest$EveryTaskOutcome$Marker");

        assertThat(initializers).anyMatch(isMarker);
        assertThat(initializers.stream().dropWhile(isMarker.negate()).skip(1))
                .noneMatch(line -> line.contains("'io/surgepool/") || line.contains("System$Logger$Level"));
    }

    private String runProgram(Class<?> program, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(options));
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-cp",
                findLocation(SurgeExecutor.class) + File.pathSeparator + findLocation(program),
                program.getName()));
        Path stdout = directory.resolve("stdout");
        Path stderr = directory.resolve("stderr");
        Process process = new ProcessBuilder(command)
                .redirectOutput(stdout.toFile())
                .redirectError(stderr.toFile())
                .start();
        try {
            assertThat(process.waitFor(Duration.ofMinutes(3)))
                    .as("the JVM has exited")
                    .isTrue();
            assertThat(process.exitValue()).as(Files.readString(stderr)).isZero();
            return Files.readString(stdout);
        } finally {
            process.destroyForcibly();
        }
    }

    private static Path findLocation(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    static final class ReturnFromMain {
        static void main() {
            Thread mainThread = Thread.currentThread();
            SurgeExecutor pool = SurgeExecutor.builder().maxThreads(2).build();
            for (int i = 0; i < 6; i++) {
                var _ = pool.submit(() -> {
                    mainThread.join();
                    Thread.sleep(50);
                    System.out.print("x");
                    return null;
                });
            }
            pool.shutdown();
        }
    }

    static final class DaemonPool {
        static void main() {
            SurgeExecutor pool =
                    SurgeExecutor.builder().set(Setting.DAEMON, true).build();
            pool.execute(new Semaphore(0)::acquireUninterruptibly);
            System.out.print("running");
        }
    }

    static final class WrappedFutures {
        static void main() {
            SurgeExecutor pool = SurgeExecutor.builder().maxThreads(1).build();
            pool.execute(new BlockingTask());
            Future<Integer> stage = CompletableFuture.supplyAsync(() -> 1, pool);
            Future<Integer> completion = new ExecutorCompletionService<Integer>(pool).submit(() -> 2);
            pool.stop(Duration.ZERO);
            System.out.print(stage.isCancelled() + " " + completion.isCancelled());
        }
    }

    static final class StuckTask {
        static void main() throws InterruptedException {
            AtomicLong nowNanos = new AtomicLong();
            SurgeExecutor pool = SurgeExecutor.builder()
                    .maxThreads(1)
                    .environment(new Environment(nowNanos::get, 2, _ -> {}, _ -> Runnable::run))
                    .build();
            BlockingTask task = BlockingTask.submit(pool, 2);
            while (task.started.get() == 0) {
                Thread.sleep(1);
            }
            nowNanos.set(Duration.ofMinutes(2).toNanos());
            pool.engine.maintenanceLoop.runDueTasks();
            System.out.print(pool.statistics().stuckThreads());
            pool.shutdownNow();
        }
    }

    /** Has a thread start fail, and tasks rejected, shed and run. */
    static final class EveryTaskOutcome {
        static final class Marker {
            static final Object VALUE = new Object();
        }

        static void main() throws InterruptedException {
            AtomicInteger startCount = new AtomicInteger();
            CountDownLatch rejections = new CountDownLatch(3);
            Semaphore release = new Semaphore(0);
            SurgeExecutor pool = SurgeExecutor.builder()
                    .minSpareThreads(0)
                    .maxThreads(1)
                    .maxQueueSize(1)
                    .maxQueueWait(Duration.ofMillis(1))
                    .threadFactory(worker -> startCount.incrementAndGet() == 1 ? null : new Thread(worker))
                    .rejectionHandler((_, _) -> rejections.countDown())
                    .build();
            Objects.requireNonNull(Marker.VALUE);
            while (!rejections.await(1, TimeUnit.MILLISECONDS) || pool.getActiveCount() == 0) {
                pool.execute(release::acquireUninterruptibly);
            }
            pool.engine.maintenanceLoop.runDueTasks();
            release.release(Integer.MAX_VALUE);
            pool.close();
        }
    }

    /** Fills the heap while tasks arrive and workers start and exit, frees it, and checks the pool. */
    static final class FullHeap {
        static final int ROUND_COUNT = 4;
        private static final int THREAD_COUNT = 4;
        private static Object[] ballast;

        static void main() throws InterruptedException {
            Thread.setDefaultUncaughtExceptionHandler((_, _) -> {});
            for (int round = 0; round < ROUND_COUNT; round++) {
                SurgeExecutor pool = SurgeExecutor.builder()
                        .set(Setting.DAEMON, true)
                        .minSpareThreads(round % 2)
                        .maxThreads(THREAD_COUNT)
                        .maxIdleTime(Duration.ofMillis(1))
                        .build();
                AtomicInteger runCount = new AtomicInteger();
                int acceptedCount = submitOnFullHeap(pool, runCount::incrementAndGet);
                System.out.print(checkPool(pool, runCount, acceptedCount));
            }
        }

        private static int submitOnFullHeap(SurgeExecutor pool, Runnable task) {
            pool.execute(task);
            int acceptedCount = 1;
            for (int size = 1 << 18; size > 0; size /= 8) {
                try {
                    while (true) {
                        Object[] link = new Object[size];
                        link[0] = ballast;
                        ballast = link;
                    }
                } catch (OutOfMemoryError _) {
                    // Continues with smaller arrays.
                }
            }
            for (int i = 0; i < 12; i++) {
                // Frees a little at a time, so that the failure moves through a worker's allocations.
                ballast = (Object[]) ballast[0];
                try {
                    pool.execute(task);
                    acceptedCount++;
                } catch (OutOfMemoryError | RejectedExecutionException _) {
                    // The task must not run.
                }
            }
            ballast = null;
            return acceptedCount;
        }

        private static String checkPool(SurgeExecutor pool, AtomicInteger runCount, int acceptedCount)
                throws InterruptedException {
            CountDownLatch started = new CountDownLatch(THREAD_COUNT);
            Semaphore release = new Semaphore(0);
            for (int i = 0; i < THREAD_COUNT; i++) {
                pool.getQueue().add(() -> {
                    started.countDown();
                    release.acquireUninterruptibly();
                });
            }
            boolean allStarted = started.await(30, TimeUnit.SECONDS);
            release.release(THREAD_COUNT);
            pool.shutdown();
            boolean terminated = pool.awaitTermination(30, TimeUnit.SECONDS);
            return allStarted && terminated && runCount.get() == acceptedCount
                    ? "recovered "
                    : "allStarted=%s terminated=%s ran %s of %s; "
                            .formatted(allStarted, terminated, runCount, acceptedCount);
        }
    }
}
