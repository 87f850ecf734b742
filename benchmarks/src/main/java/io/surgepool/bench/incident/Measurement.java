package io.surgepool.bench.incident;

import io.surgepool.bench.report.Target;

/**
 * One value of one pool in one incident.
 *
 * @param target what Surgepool's value should meet
 * @param relativeToStock whether the table shows the ratio to stock's value, to which {@code target} then applies
 */
record Measurement(String name, double value, Target target, boolean relativeToStock) {
    Measurement(String name, double value, Target target) {
        this(name, value, target, false);
    }

    Measurement(String name, double value) {
        this(name, value, Target.NONE);
    }
}
