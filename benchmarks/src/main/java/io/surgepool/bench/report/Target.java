package io.surgepool.bench.report;

import java.math.BigDecimal;

/** A bound on a measured value. */
public record Target(double bound, boolean isLowerBound) {
    /** No bound: the figure is only shown. */
    public static final Target NONE = atLeast(Double.NaN);

    public static Target atLeast(double bound) {
        return new Target(bound, true);
    }

    public static Target atMost(double bound) {
        return new Target(bound, false);
    }

    public static String formatVerdict(boolean met) {
        return met ? "met" : "MISSED";
    }

    /** Returns {@code value} with its verdict, or without one if it is NaN. */
    public String formatResult(double value) {
        if (Double.isNaN(value) || Double.isNaN(bound)) {
            return Table.format(value);
        }
        return "%s (%s %s: %s)"
                .formatted(
                        Table.format(value),
                        isLowerBound ? ">=" : "<=",
                        BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString(),
                        formatVerdict(isLowerBound ? value >= bound : value <= bound));
    }
}
