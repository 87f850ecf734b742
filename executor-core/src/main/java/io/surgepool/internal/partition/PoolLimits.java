package io.surgepool.internal.partition;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;

/** The pool-wide settings that workers read, as primitives. */
public record PoolLimits(int minThreads, int maxThreads, long maxIdleNanos, long renewalDelayNanos) {
    public static PoolLimits of(Settings settings) {
        int maxThreads = settings.get(Setting.MAX_THREADS);
        return new PoolLimits(
                settings.get(Setting.VIRTUAL_THREADS)
                        ? 0
                        : Math.min(settings.get(Setting.MIN_SPARE_THREADS), maxThreads),
                maxThreads,
                settings.get(Setting.MAX_IDLE_TIME).toNanos(),
                settings.get(Setting.THREAD_RENEWAL_DELAY).toNanos());
    }

    /** Returns the limits after shutdown, under which an idle worker exits at once. */
    public PoolLimits toShutdownLimits() {
        return new PoolLimits(0, maxThreads, 0, -1);
    }
}
