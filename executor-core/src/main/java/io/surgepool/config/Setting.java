package io.surgepool.config;

import io.surgepool.internal.util.Strings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The definition of one setting. The builder, server.xml, JMX, Spring properties and the reference page all follow
 * from the constants here.
 *
 * @param <T> the type of its value
 */
public final class Setting<T> {

    /** What a setting can be given to. */
    public enum Scope {
        POOL,
        PARTITION
    }

    /** The value of {@link #MAX_QUEUE_SIZE} that means no limit. -1 is read as this. */
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** The value of a time that is switched off. Any negative time is read as this. */
    public static final Duration OFF = Duration.ofMillis(-1);

    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final Set<Scope> POOL = EnumSet.of(Scope.POOL);
    private static final Set<Scope> PARTITION = EnumSet.of(Scope.PARTITION);
    private static final Set<Scope> BOTH = EnumSet.allOf(Scope.class);

    public static final Setting<Integer> MAX_THREADS = live(
            "maxThreads", BOTH, SettingType.integer(1, Integer.MAX_VALUE), 200, "The most tasks that run at once.");

    public static final Setting<Integer> MIN_SPARE_THREADS = live(
            "minSpareThreads",
            POOL,
            SettingType.integer(0, 100_000),
            25,
            "Threads that start at once and stay when idle. The lesser of this and maxThreads applies.");

    public static final Setting<Duration> MAX_IDLE_TIME = live(
            "maxIdleTime",
            POOL,
            SettingType.duration(),
            Duration.ofSeconds(60),
            "How long a thread above the minimum stays without work.");

    public static final Setting<Integer> MAX_QUEUE_SIZE = live(
            "maxQueueSize",
            BOTH,
            SettingType.capacity(),
            UNBOUNDED,
            "The most tasks that wait while every thread is busy. Further ones are rejected.");

    public static final Setting<Duration> MAX_QUEUE_WAIT = live(
            "maxQueueWait",
            BOTH,
            SettingType.durationOrOff(Duration.ofMillis(1)),
            OFF,
            "How long new work may wait before it is rejected. After that long of continuous queueing, the timeout"
                    + " falls to 5% of it.");

    public static final Setting<List<String>> NEVER_SHED = live(
            "neverShed",
            BOTH,
            SettingType.paths(),
            List.of(),
            "Request paths that are served at once while every thread is busy, such as health probes.");

    public static final Setting<String> DROP_ABANDONED_REQUESTS = live(
            "dropAbandonedRequests",
            BOTH,
            SettingType.choice(List.of("safe", "all", "none")),
            "safe",
            "Which waiting requests are dropped when their client has disconnected. safe means GET, HEAD and OPTIONS.");

    public static final Setting<Boolean> ROUTE_ISOLATION = live(
            "routeIsolation",
            BOTH,
            SettingType.flag(),
            true,
            "Whether a slow or hung route is kept from taking the threads that other routes need.");

    public static final Setting<Boolean> ADAPTIVE_LIMIT = live(
            "adaptiveLimit",
            BOTH,
            SettingType.flag(),
            true,
            "Whether a route's concurrency is limited when more of it only adds latency.");

    public static final Setting<List<String>> ROUTE_LIMITS = live(
            "routeLimits",
            BOTH,
            SettingType.pathValues(SettingType.integer(1, Integer.MAX_VALUE), "/quote/*=40"),
            List.of(),
            "The most requests that run at once for a path pattern. The excess waits.");

    public static final Setting<List<String>> ROUTE_PRIORITIES = live(
            "routePriorities",
            BOTH,
            SettingType.pathValues(SettingType.choice(List.of("high", "normal", "low")), "/checkout/*=high"),
            List.of(),
            "The order in which waiting requests are admitted, by path pattern. Other paths are normal.");

    public static final Setting<Integer> RESERVED_THREADS = live(
            "reservedThreads",
            PARTITION,
            SettingType.integer(0, Integer.MAX_VALUE),
            0,
            "Threads of the pool that only this partition may use.");

    public static final Setting<Duration> DRAIN_TIMEOUT = live(
            "drainTimeout",
            POOL,
            SettingType.duration(),
            Duration.ofSeconds(7),
            "How long a stop waits for running and queued work. If not given, the drain also ends after 3 s without"
                    + " progress.");

    public static final Setting<Duration> SHUTDOWN_DELAY = live(
            "shutdownDelay",
            POOL,
            SettingType.duration(),
            Duration.ZERO,
            "How long a stopping server keeps accepting requests before the drain, so that load balancers can"
                    + " deregister it.");

    public static final Setting<Duration> STUCK_THRESHOLD = live(
            "stuckThreshold",
            POOL,
            SettingType.durationOrOff(Duration.ofMillis(1)),
            Duration.ofSeconds(60),
            "How long a task runs before it is reported as stuck. Nothing is interrupted.");

    public static final Setting<Duration> THREAD_RENEWAL_DELAY = live(
            "threadRenewalDelay",
            POOL,
            SettingType.durationOrOff(Duration.ZERO),
            Duration.ofSeconds(1),
            "The pause between replacing two threads after an application has stopped.");

    public static final Setting<String> NAME_PREFIX =
            live("namePrefix", POOL, SettingType.label(), "tomcat-exec-", "The start of each new thread's name.");

    public static final Setting<Boolean> DAEMON = live(
            "daemon",
            POOL,
            SettingType.flag(),
            true,
            "Whether new threads are daemon threads. The default is true in Tomcat and false in plain Java.");

    public static final Setting<Integer> THREAD_PRIORITY = live(
            "threadPriority",
            POOL,
            SettingType.integer(Thread.MIN_PRIORITY, Thread.MAX_PRIORITY),
            Thread.NORM_PRIORITY,
            "The priority of new threads.");

    public static final Setting<Boolean> VIRTUAL_THREADS = new Setting<>(
            "virtualThreads",
            POOL,
            SettingType.flag(),
            false,
            "Whether each task runs on a new virtual thread.",
            false);

    private final String name;
    private final Set<Scope> scopes;
    private final SettingType<T> type;
    private final T defaultValue;
    private final String description;
    private final boolean live;

    private Setting(
            String name, Set<Scope> scopes, SettingType<T> type, T defaultValue, String description, boolean live) {
        this.name = name;
        this.scopes = scopes;
        this.type = type;
        this.defaultValue = defaultValue;
        this.description = description;
        this.live = live;
        ALL.add(this);
    }

    private static <T> Setting<T> live(
            String name, Set<Scope> scopes, SettingType<T> type, T defaultValue, String description) {
        return new Setting<>(name, scopes, type, defaultValue, description, true);
    }

    /** Returns every setting, in the order of the reference page. */
    public static List<Setting<?>> all() {
        return Collections.unmodifiableList(ALL);
    }

    /** Finds a setting by name, whatever the letter case and the spaces around it. */
    public static Optional<Setting<?>> find(String name) {
        return ALL.stream()
                .filter(setting -> setting.name.equalsIgnoreCase(name.strip()))
                .findFirst();
    }

    public String name() {
        return name;
    }

    /** Returns {@code Integer}, {@code Duration}, {@code Boolean}, {@code String} or {@code List} (of strings). */
    public Class<? super T> type() {
        return type.javaType();
    }

    public T defaultValue() {
        return defaultValue;
    }

    /** Returns the allowed values, in words. */
    public String allowed() {
        return type.allowed();
    }

    public String description() {
        return description;
    }

    /** Returns whether a running pool accepts a new value. */
    public boolean isLive() {
        return live;
    }

    public boolean appliesTo(Scope scope) {
        return scopes.contains(scope);
    }

    /**
     * Reads a value as people type it.
     *
     * @throws IllegalArgumentException naming the setting, the text and what is allowed
     */
    public T parse(String text) {
        if (text.contains("${")) {
            throw createParseFailure(text, "has an unresolved placeholder");
        }
        return canonicalize(type.reader().apply(text.strip()), text);
    }

    /** Writes a value in a form that {@link #parse} reads. */
    public String format(T value) {
        return type.writer().apply(value);
    }

    T check(T value) {
        return canonicalize(Objects.requireNonNull(value, name), value);
    }

    private T canonicalize(@Nullable T value, Object given) {
        T canonical = value == null ? null : type.canonical().apply(value);
        if (canonical == null) {
            throw createParseFailure(given, "is not allowed");
        }
        return canonical;
    }

    private IllegalArgumentException createParseFailure(Object given, String problem) {
        return new IllegalArgumentException(
                name + "=" + Strings.quote(given.toString()) + " " + problem + ": use " + allowed());
    }

    @Override
    public String toString() {
        return name;
    }
}
