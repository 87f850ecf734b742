package io.surgepool.tomcat;

import io.surgepool.SurgeBuilder;
import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.util.Strings;
import io.surgepool.tomcat.internal.request.RequestAdmission;
import io.surgepool.tomcat.internal.runtime.ExecutorRuntime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.LifecycleState;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.jspecify.annotations.Nullable;

/**
 * What {@link SharedExecutor} and {@link Partition} have in common: a {@link SurgeExecutor} that Tomcat's lifecycle
 * opens and closes. As with the stock executor, {@code shutdown} and its kin do nothing.
 *
 * <p>The executor is open from its start, or from its Service's start where there is a {@link SurgeListener}, until its
 * stop. Each opening makes a new {@code SurgeExecutor}. Opening and changing settings share one lock.
 * Closing has another, so that settings can change while a stop waits.
 */
public abstract sealed class ManagedExecutor extends StockAttributes implements ExecutorService, AutoCloseable
        permits SharedExecutor, Partition {
    private final Object openLock = new Object();
    private final Object closeLock = new Object();
    private final List<String> builtInNeverShedPaths = new ArrayList<>();
    private volatile Settings given = Settings.defaults();
    private volatile @Nullable ExecutorRuntime runtime;
    private volatile @Nullable Service service;
    private volatile boolean listenerAttached;

    ManagedExecutor(Setting.Scope scope) {
        super(scope);
    }

    /** Returns the running pool or partition. It is a different one after each restart. */
    public Optional<SurgeExecutor> surgeExecutor() {
        return Optional.ofNullable(getRunningExecutor());
    }

    @Override
    @Nullable
    SurgeExecutor getRunningExecutor() {
        ExecutorRuntime open = runtime;
        return open == null ? null : open.getExecutor();
    }

    /** Returns only the settings that were given, without defaults and without what a partition inherits. */
    public Settings givenSettings() {
        return given;
    }

    @Override
    public Settings settings() {
        SurgeExecutor open = getRunningExecutor();
        return open == null ? withTomcatDefaults(given) : open.settings();
    }

    @Override
    public void update(UnaryOperator<Settings> change) {
        synchronized (openLock) {
            Settings changed = change.apply(given).requireScope(getScope());
            SurgeExecutor open = getRunningExecutor();
            if (open != null) {
                ServiceConfigValidator.check(this, changed);
                open.update(_ -> withTomcatDefaults(changed));
            }
            given = changed;
        }
    }

    /**
     * Treats the paths as {@code neverShed} until the returned action runs. They are not part of the settings, so they
     * outlast a change of {@code neverShed} and are never saved to server.xml.
     *
     * @throws IllegalArgumentException if {@code neverShed} would not accept them
     */
    public Runnable addNeverShedPaths(List<String> paths) {
        List<String> added = Settings.defaults().with(Setting.NEVER_SHED, paths).get(Setting.NEVER_SHED);
        synchronized (openLock) {
            builtInNeverShedPaths.addAll(added);
            applyBuiltInNeverShedPaths();
        }
        return () -> {
            synchronized (openLock) {
                added.forEach(builtInNeverShedPaths::remove);
                applyBuiltInNeverShedPaths();
            }
        };
    }

    private void applyBuiltInNeverShedPaths() {
        RequestAdmission admission = getAdmission();
        if (admission != null) {
            admission.setBuiltInNeverShedPaths(builtInNeverShedPaths);
        }
    }

    /** Tells this executor that a {@link SurgeListener} manages it. */
    void attachListener(Service owner) {
        service = owner;
        listenerAttached = true;
    }

    boolean hasListener() {
        return listenerAttached;
    }

    @Nullable
    Service getService() {
        return service;
    }

    @Nullable
    ExecutorRuntime getRuntime() {
        return runtime;
    }

    @Nullable
    RequestAdmission getAdmission() {
        ExecutorRuntime open = runtime;
        return open == null ? null : open.getAdmission();
    }

    /** Creates the pool or partition, unless it is open already. */
    ExecutorRuntime open() {
        synchronized (openLock) {
            ExecutorRuntime open = runtime;
            if (open == null) {
                try {
                    requireCleanAttributes();
                    ServiceConfigValidator.check(this, given);
                    open = startRuntime(SurgeExecutor.builder().name(getName()).settings(withTomcatDefaults(given)));
                } catch (IllegalArgumentException failure) {
                    throw new IllegalArgumentException(this + " cannot start: " + failure.getMessage(), failure);
                }
                runtime = open;
                applyBuiltInNeverShedPaths();
            }
            return open;
        }
    }

    // As on the stock executor, and unlike in plain Java, threads are daemon threads by default.
    private Settings withTomcatDefaults(Settings settings) {
        return this instanceof Partition || settings.isGiven(Setting.DAEMON)
                ? settings
                : settings.with(Setting.DAEMON, true);
    }

    /** Returns the connectors of its Service that run on this executor. */
    List<Connector> findConnectors() {
        Service owner = service;
        return owner == null
                ? List.of()
                : Arrays.stream(owner.findConnectors())
                        .filter(connector -> Surgepool.findExecutor(connector) == this)
                        .toList();
    }

    abstract ExecutorRuntime startRuntime(SurgeBuilder configured);

    /** Ends the pool or partition, if it is open. */
    void closeRuntime() {
        // With no listener there is no drain, unless a program asked for one.
        closeRuntime(listenerAttached || given.isGiven(Setting.DRAIN_TIMEOUT));
    }

    void closeRuntime(boolean mayWait) {
        synchronized (closeLock) {
            ExecutorRuntime open = runtime;
            if (open != null) {
                open.close(mayWait);
                runtime = null;
            }
        }
    }

    @Override
    protected void initInternal() throws LifecycleException {
        JmxRegistrar.register(this);
        if (service == null) {
            service = JmxRegistrar.findService(this);
        }
        Optional.ofNullable(service).map(Service::getServer).ifPresent(ConfigTestSupport::attachTo);
    }

    @Override
    protected void startInternal() throws LifecycleException {
        try {
            open();
        } catch (IllegalArgumentException failure) {
            throw new LifecycleException(failure.getMessage(), failure);
        }
        Optional.ofNullable(service).map(Service::getServer).ifPresent(StoreConfigSupport::attachTo);
        setState(LifecycleState.STARTING);
    }

    @Override
    protected void stopInternal() throws LifecycleException {
        setState(LifecycleState.STOPPING);
        closeRuntime();
    }

    @Override
    protected void destroyInternal() throws LifecycleException {
        closeRuntime();
        super.destroyInternal();
    }

    /** Called by Tomcat after an application stops. Replaces the threads, which may hold its thread-locals. */
    @Override
    public void contextStopping() {
        surgeExecutor().ifPresent(SurgeExecutor::renewThreads);
    }

    @Override
    public void execute(Runnable task) {
        requireOpen().execute(task);
    }

    /**
     * Like {@link #execute(Runnable)}, but waits for room in a full queue.
     *
     * @throws RejectedExecutionException if there is no room in time, or the caller is interrupted
     */
    public void execute(Runnable task, long timeout, TimeUnit unit) {
        requireOpen().getExecutor().execute(task, timeout, unit);
    }

    private ExecutorRuntime requireOpen() {
        ExecutorRuntime open = runtime;
        if (open == null) {
            throw new RejectedExecutionException(this + " is not started");
        }
        return open;
    }

    @Override
    public <T> Future<T> submit(Callable<T> task) {
        return requireOpen().getExecutor().submit(task);
    }

    @Override
    public <T> Future<T> submit(Runnable task, T result) {
        return requireOpen().getExecutor().submit(task, result);
    }

    @Override
    public Future<?> submit(Runnable task) {
        return requireOpen().getExecutor().submit(task);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return requireOpen().getExecutor().invokeAll(tasks);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        return requireOpen().getExecutor().invokeAll(tasks, timeout, unit);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        return requireOpen().getExecutor().invokeAny(tasks);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return requireOpen().getExecutor().invokeAny(tasks, timeout, unit);
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
        return List.of();
    }

    @Override
    public void close() {}

    @Override
    public boolean isShutdown() {
        return surgeExecutor().map(SurgeExecutor::isShutdown).orElse(true);
    }

    @Override
    public boolean isTerminated() {
        return surgeExecutor().map(SurgeExecutor::isTerminated).orElse(true);
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        SurgeExecutor open = getRunningExecutor();
        return open == null || open.awaitTermination(timeout, unit);
    }

    @Override
    public String toString() {
        return "Executor " + Strings.quote(getName());
    }
}
