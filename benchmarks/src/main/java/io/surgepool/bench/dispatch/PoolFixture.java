package io.surgepool.bench.dispatch;

import io.surgepool.SurgeBuilder;
import io.surgepool.SurgeExecutor;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.config.Setting;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.inject.Applications;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardThreadExecutor;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jboss.threads.EnhancedQueueExecutor;

/** A started pool, and the way to stop it. All have the same thread limits, and their own defaults otherwise. */
record PoolFixture(Executor executor, AutoCloseable closer) {
    static final List<String> SURGEPOOL_VARIANTS = List.of("surge", "shared");
    static final List<String> PEERS = List.of("stock", "jdk", "jetty", "jboss");

    /** The smallest possible decorator. */
    private record DecoratedTask(Runnable task) implements Runnable {
        @Override
        public void run() {
            task.run();
        }
    }

    static PoolFixture start(String name, int max) throws Exception {
        int min = Math.min(max, Setting.MIN_SPARE_THREADS.defaultValue());
        SurgeBuilder surge = SurgeExecutor.builder().maxThreads(max);
        return switch (name) {
            case "surge" -> of(surge.build());
            case "shared" -> startTomcatExecutor(new SharedExecutor(), min, max);
            case "stock" -> startTomcatExecutor(new StandardThreadExecutor(), min, max);
            case "jdk" -> of(Executors.newFixedThreadPool(max));
            case "jetty" -> {
                QueuedThreadPool pool = new QueuedThreadPool(max, min);
                pool.start();
                yield new PoolFixture(pool, pool::stop);
            }
            case "jboss" -> {
                EnhancedQueueExecutor pool = new EnhancedQueueExecutor.Builder()
                        .setMaximumPoolSize(max)
                        .setCorePoolSize(min)
                        .build();
                pool.prestartAllCoreThreads();
                yield of(pool);
            }
            case "ring" -> RingBufferExecutor.start();
            case "forkjoin" -> of(new ForkJoinPool(max));
            case "virtual" -> of(Executors.newVirtualThreadPerTaskExecutor());
            case "partition" -> {
                SurgeExecutor pool = surge.build();
                yield new PoolFixture(SurgeExecutor.builder().name("part").buildPartitionOf(pool), pool);
            }
            case "decorator" -> of(surge.taskDecorator(DecoratedTask::new).build());
            case "submit" -> {
                SurgeExecutor pool = surge.build();
                yield new PoolFixture(
                        task -> {
                            var _ = pool.submit(task);
                        },
                        pool);
            }
            case "injected" -> {
                EmbeddedServer server = new EmbeddedServer(new SharedExecutor(), Map.of("maxThreads", max));
                server.start();
                yield new PoolFixture(
                        Objects.requireNonNull(
                                Applications.executorsOf(server.getContext()).get("web")),
                        server);
            }
            default -> throw new IllegalArgumentException("No pool is named " + name);
        };
    }

    private static PoolFixture of(ExecutorService pool) {
        return new PoolFixture(pool, () -> {
            pool.shutdown();
            pool.awaitTermination(10, TimeUnit.SECONDS);
        });
    }

    private static PoolFixture startTomcatExecutor(StandardThreadExecutor pool, int min, int max)
            throws LifecycleException {
        EmbeddedServer.setAttributes(pool, Map.of("name", "web", "minSpareThreads", min, "maxThreads", max));
        pool.start();
        return new PoolFixture(pool, () -> {
            pool.stop();
            pool.destroy();
        });
    }

    void stop() throws Exception {
        closer.close();
    }
}
