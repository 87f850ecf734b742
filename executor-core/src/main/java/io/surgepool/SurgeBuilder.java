package io.surgepool;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.engine.Environment;
import io.surgepool.internal.engine.PoolEngine;
import io.surgepool.internal.partition.PartitionQueue;
import io.surgepool.internal.util.Strings;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds a pool or a partition. {@link Setting} describes each setting; those without a method of their own go through
 * {@link #set}. A value that is not allowed throws {@link IllegalArgumentException} at once.
 */
public final class SurgeBuilder {
    private String name = "surgepool";
    private Settings settings = Settings.defaults();
    private @Nullable ThreadFactory threadFactory;
    private @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private @Nullable UnaryOperator<Runnable> decorator;
    private @Nullable RejectionHandler handler;
    private @Nullable Triage triage;
    private Environment environment = Environment.createDefault();

    SurgeBuilder() {}

    /** Names the pool or partition in logs, statistics and metrics. */
    public SurgeBuilder name(String name) {
        if (name.isBlank() || name.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    "name=" + Strings.quote(name) + " is not allowed: use some text with no control characters");
        }
        this.name = name;
        return this;
    }

    public <T> SurgeBuilder set(Setting<T> setting, T value) {
        settings = settings.with(setting, value);
        return this;
    }

    /** Applies everything that is given in {@code changes}. */
    public SurgeBuilder settings(Settings changes) {
        settings = settings.with(changes);
        return this;
    }

    public SurgeBuilder maxThreads(int threads) {
        return set(Setting.MAX_THREADS, threads);
    }

    public SurgeBuilder minSpareThreads(int threads) {
        return set(Setting.MIN_SPARE_THREADS, threads);
    }

    public SurgeBuilder reservedThreads(int threads) {
        return set(Setting.RESERVED_THREADS, threads);
    }

    public SurgeBuilder maxIdleTime(Duration time) {
        return set(Setting.MAX_IDLE_TIME, time);
    }

    public SurgeBuilder maxQueueSize(int tasks) {
        return set(Setting.MAX_QUEUE_SIZE, tasks);
    }

    public SurgeBuilder maxQueueWait(Duration time) {
        return set(Setting.MAX_QUEUE_WAIT, time);
    }

    public SurgeBuilder namePrefix(String prefix) {
        return set(Setting.NAME_PREFIX, prefix);
    }

    public SurgeBuilder virtualThreads(boolean virtual) {
        return set(Setting.VIRTUAL_THREADS, virtual);
    }

    /** Replaces the pool's own factory, and with it the name prefix, daemon flag, priority and class loader. */
    public SurgeBuilder threadFactory(ThreadFactory factory) {
        threadFactory = Objects.requireNonNull(factory, "factory");
        return this;
    }

    /** Sets the threads' context class loader. The default is that of the thread that made this builder. */
    public SurgeBuilder contextClassLoader(ClassLoader loader) {
        this.loader = Objects.requireNonNull(loader, "loader");
        return this;
    }

    /**
     * Wraps each task on the submitting thread, so that logging or trace context can follow it. The queue, handlers
     * and {@code shutdownNow} still deal in the tasks as submitted.
     */
    public SurgeBuilder taskDecorator(UnaryOperator<Runnable> decorator) {
        this.decorator = Objects.requireNonNull(decorator, "decorator");
        return this;
    }

    public SurgeBuilder rejectionHandler(RejectionHandler handler) {
        this.handler = Objects.requireNonNull(handler, "handler");
        return this;
    }

    /** Says which tasks may be rejected or shed under overload. By default all may. */
    public SurgeBuilder triage(Triage triage) {
        this.triage = Objects.requireNonNull(triage, "triage");
        return this;
    }

    SurgeBuilder environment(Environment environment) {
        this.environment = environment;
        return this;
    }

    /** Creates a pool and starts its spare threads. */
    public SurgeExecutor build() {
        return new SurgeExecutor(this, new TaskQueue());
    }

    /**
     * Creates a partition of another pool's threads, with its own queue. {@code reservedThreads} are always free for
     * it, and it uses unreserved threads up to its {@code maxThreads}. Settings and callbacks that this builder was not
     * given come from the pool. Shutting the partition down leaves the pool running.
     *
     * @throws IllegalArgumentException if the name is taken, the reservations do not fit, or a setting is a pool's only
     */
    public SurgeExecutor buildPartitionOf(SurgeExecutor pool) {
        if (!pool.partition.isRoot()) {
            throw new IllegalArgumentException(pool + " cannot be divided further");
        } else if (threadFactory != null) {
            throw new IllegalArgumentException("A partition has no threads of its own, so it takes no threadFactory");
        }
        UserCallbacks callbacks = new UserCallbacks(
                decorator == null ? pool.callbacks.decorator() : decorator,
                handler == null ? pool.callbacks.handler() : handler,
                triage == null ? pool.callbacks.triage() : triage);
        TaskQueue queue = new TaskQueue();
        return new SurgeExecutor(
                pool.engine, pool.engine.addPartition(name, queue.tasks, settings, callbacks), queue, callbacks);
    }

    UserCallbacks createCallbacks() {
        return new UserCallbacks(decorator, handler, triage);
    }

    PoolEngine createEngine(TaskQueue queue) {
        PartitionQueue root =
                new PartitionQueue(name, queue.tasks, settings, null, createCallbacks(), environment.cores());
        return new PoolEngine(root, threadFactory, loader, environment);
    }
}
