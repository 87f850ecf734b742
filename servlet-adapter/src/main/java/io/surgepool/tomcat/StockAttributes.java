package io.surgepool.tomcat;

import io.surgepool.SurgeExecutor;
import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.tomcat.util.digester.SetPropertiesRule;
import org.jspecify.annotations.Nullable;

/** The stock executor's getters and setters, delegated to {@link Settings} and to the running pool. */
public abstract sealed class StockAttributes extends StandardThreadExecutor implements SetPropertiesRule.Listener
        permits ManagedExecutor {
    private final Setting.Scope scope;
    private final ExecutorAttributeParser attributes = new ExecutorAttributeParser(this);

    StockAttributes(Setting.Scope scope) {
        this.scope = scope;
        this.name = "surgepool";
    }

    /** Returns the settings in force. */
    public abstract Settings settings();

    /**
     * Changes several settings at once, before the start or while running.
     *
     * @throws IllegalArgumentException if any of the result is not allowed; nothing changes then
     */
    public abstract void update(UnaryOperator<Settings> change);

    abstract @Nullable SurgeExecutor getRunningExecutor();

    Setting.Scope getScope() {
        return scope;
    }

    /** Changes one setting, or throws {@link IllegalArgumentException} and changes nothing. */
    public <T> void set(Setting<T> setting, T value) {
        attributes.recordFailures(() -> update(settings -> settings.with(setting, value)));
    }

    /**
     * Sets any attribute of server.xml from text.
     *
     * @return true, as Tomcat's parser expects
     * @throws IllegalArgumentException if the name is unknown or the value is not allowed
     */
    public boolean setProperty(String attribute, String value) {
        attributes.recordFailures(() -> attributes.apply(attribute, value));
        return true;
    }

    /** Called by Tomcat's parser after the last attribute. */
    @Override
    public void endSetPropertiesRule() {
        attributes.finishElement();
    }

    boolean isFromServerXml() {
        return attributes.isFromServerXml();
    }

    void requireCleanAttributes() {
        attributes.throwIfInvalid();
    }

    @Override
    public void setName(String name) {
        setIdentity("name", name, checked -> this.name = checked);
    }

    void setIdentity(String attribute, String value, Consumer<String> field) {
        attributes.recordFailures(() -> field.accept(attributes.validateName(attribute, value)));
    }

    @Override
    public int getMaxThreads() {
        return settings().get(Setting.MAX_THREADS);
    }

    @Override
    public void setMaxThreads(int maxThreads) {
        set(Setting.MAX_THREADS, maxThreads);
    }

    @Override
    public int getMinSpareThreads() {
        return settings().get(Setting.MIN_SPARE_THREADS);
    }

    @Override
    public void setMinSpareThreads(int minSpareThreads) {
        set(Setting.MIN_SPARE_THREADS, minSpareThreads);
    }

    @Override
    public int getMaxIdleTime() {
        return (int) settings().get(Setting.MAX_IDLE_TIME).toMillis();
    }

    @Override
    public void setMaxIdleTime(int millis) {
        setProperty(Setting.MAX_IDLE_TIME.name(), Integer.toString(millis));
    }

    @Override
    public int getMaxQueueSize() {
        return settings().get(Setting.MAX_QUEUE_SIZE);
    }

    @Override
    public void setMaxQueueSize(int size) {
        set(Setting.MAX_QUEUE_SIZE, size);
    }

    @Override
    public long getThreadRenewalDelay() {
        return settings().get(Setting.THREAD_RENEWAL_DELAY).toMillis();
    }

    @Override
    public void setThreadRenewalDelay(long millis) {
        // The stock executor accepts any long.
        set(Setting.THREAD_RENEWAL_DELAY, Duration.ofMillis(Math.clamp(millis, -1, Integer.MAX_VALUE)));
    }

    @Override
    public String getNamePrefix() {
        return settings().get(Setting.NAME_PREFIX);
    }

    @Override
    public void setNamePrefix(String namePrefix) {
        setProperty(Setting.NAME_PREFIX.name(), namePrefix);
    }

    @Override
    public boolean isDaemon() {
        return settings().get(Setting.DAEMON);
    }

    @Override
    public void setDaemon(boolean daemon) {
        set(Setting.DAEMON, daemon);
    }

    /** Takes precedence in server.xml, where Tomcat would read anything but "true" as false. */
    public void setDaemon(String daemon) {
        setProperty(Setting.DAEMON.name(), daemon);
    }

    @Override
    public int getThreadPriority() {
        return settings().get(Setting.THREAD_PRIORITY);
    }

    @Override
    public void setThreadPriority(int threadPriority) {
        set(Setting.THREAD_PRIORITY, threadPriority);
    }

    @Override
    public boolean resizePool(int minSpareThreads, int maxThreads) {
        update(settings ->
                settings.with(Setting.MIN_SPARE_THREADS, minSpareThreads).with(Setting.MAX_THREADS, maxThreads));
        return true;
    }

    @Override
    public boolean resizeQueue(int capacity) {
        setMaxQueueSize(capacity);
        return true;
    }

    @Override
    public int getActiveCount() {
        return readGauge(SurgeExecutor::getActiveCount, 0);
    }

    @Override
    public int getCorePoolSize() {
        return readGauge(SurgeExecutor::getCorePoolSize, 0);
    }

    @Override
    public int getLargestPoolSize() {
        return readGauge(SurgeExecutor::getLargestPoolSize, 0);
    }

    @Override
    public int getPoolSize() {
        return readGauge(SurgeExecutor::getPoolSize, 0);
    }

    @Override
    public int getQueueSize() {
        return readGauge(SurgeExecutor::getQueueSize, -1);
    }

    /** Returns the number of tasks that are queued or running. */
    public int getSubmittedCount() {
        return readGauge(SurgeExecutor::getSubmittedCount, 0);
    }

    @Override
    public long getCompletedTaskCount() {
        SurgeExecutor open = getRunningExecutor();
        return open == null ? 0 : open.getCompletedTaskCount();
    }

    private int readGauge(ToIntFunction<SurgeExecutor> getter, int stoppedValue) {
        SurgeExecutor open = getRunningExecutor();
        return open == null ? stoppedValue : getter.applyAsInt(open);
    }
}
