package io.surgepool.internal.admission;

import io.surgepool.config.Settings;

/**
 * The configuration of an {@link AdmissionController}.
 *
 * @param settings the executor's settings
 * @param permitCount the most requests that run at once, or {@code Integer.MAX_VALUE} for uncapped virtual threads
 * @param connectionCount the connector's {@code maxConnections}, or {@code Integer.MAX_VALUE}
 */
public record AdmissionConfig(Settings settings, int permitCount, int connectionCount) {}
