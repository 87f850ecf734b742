package io.surgepool.internal.engine;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.partition.PartitionScheduler;
import io.surgepool.internal.util.Strings;

/** Checks settings against the rest of a pool. Each method throws {@link IllegalArgumentException}. */
final class SettingsValidator {
    private SettingsValidator() {}

    static void requireOnlyLiveChanges(Settings current, Settings updated) {
        for (Setting<?> setting : Setting.all()) {
            if (!setting.isLive() && !updated.get(setting).equals(current.get(setting))) {
                throw new IllegalArgumentException(
                        setting + "=" + Strings.quote(updated.format(setting)) + " cannot change while the pool runs");
            }
        }
    }

    /** Checks the reservations that result if the partition {@code name} has the settings {@code explicit}. */
    static void requireReservationsFit(
            PartitionScheduler scheduler, Settings poolSettings, String name, Settings explicit) {
        int reserved = explicit.get(Setting.RESERVED_THREADS);
        if (explicit.isGiven(Setting.MAX_THREADS) && reserved > explicit.get(Setting.MAX_THREADS)) {
            throw new IllegalArgumentException("reservedThreads=\"" + reserved + "\" of partition "
                    + Strings.quote(name) + " is above its maxThreads=\"" + explicit.get(Setting.MAX_THREADS) + '"');
        }
        long total = reserved + scheduler.sum(other -> other.name.equals(name) ? 0 : other.getReservedThreads());
        int maxThreads = poolSettings.get(Setting.MAX_THREADS);
        if (total >= maxThreads) {
            throw new IllegalArgumentException(
                    "the partitions' reservedThreads add up to " + total + ", but " + scheduler.getRoot()
                            + " has maxThreads=\"" + maxThreads + "\" and needs at least one thread unreserved");
        }
    }
}
