package io.surgepool.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Markdown table, padded so that it also reads in a terminal. */
public final class Table {
    private final String heading;
    private final List<List<String>> rows = new ArrayList<>();

    Table(String heading, List<String> columns) {
        this.heading = heading;
        rows.add(columns);
    }

    /** Trials values into cells. A list gives a cell for each of its elements, and a figure never taken is a dash. */
    public static List<String> toCells(Object... values) {
        return Stream.of(values)
                .<Object>flatMap(value -> value instanceof List<?> list ? list.stream() : Stream.of(value))
                .map(value -> value instanceof Double number ? format(number) : value.toString())
                .toList();
    }

    /** Writes a figure to about three digits. */
    public static String format(double number) {
        if (Double.isInfinite(number)) {
            return "infinite";
        }
        String pattern = Math.abs(number) >= 100 ? "%,.0f" : Math.abs(number) >= 10 ? "%.1f" : "%.2f";
        return Double.isNaN(number) ? "-" : String.format(Locale.ROOT, pattern, number);
    }

    /** Adds a row, and returns it as a line for the progress log. */
    public String addRow(Object... values) {
        List<String> row = toCells(values);
        rows.add(row);
        return IntStream.range(1, row.size())
                .filter(column -> !row.get(column).isEmpty())
                .mapToObj(column -> rows.get(0).get(column) + ": " + row.get(column))
                .collect(Collectors.joining("; ", row.get(0) + "  ", ""));
    }

    @Override
    public String toString() {
        if (rows.size() == 1) {
            return "";
        }
        List<String> lines = new ArrayList<>(rows.stream().map(this::formatLine).toList());
        lines.add(1, lines.get(0).replaceAll("[^|]", "-"));
        return heading + "\n\n" + String.join("\n", lines);
    }

    private String formatLine(List<String> row) {
        return IntStream.range(0, row.size())
                .mapToObj(column -> row.get(column)
                        + " ".repeat(getColumnWidth(column) - row.get(column).length()))
                .collect(Collectors.joining(" | ", "| ", " |"));
    }

    private int getColumnWidth(int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
    }
}
