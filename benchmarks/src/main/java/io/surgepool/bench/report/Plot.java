package io.surgepool.bench.report;

import java.awt.Color;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.style.AxesChartStyler;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Collects named series of points, and draws them as bars or lines. */
public final class Plot {
    private final String title;
    private final String unit;
    private final Map<String, Map<Object, Double>> series = new LinkedHashMap<>();

    public Plot(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    public void add(String name, Object x, double y) {
        series.computeIfAbsent(name, key -> new LinkedHashMap<>()).put(x, Double.isFinite(y) ? y : Double.NaN);
    }

    /** Draws a group of bars for each x. */
    public void drawBars(Report report, String file) throws IOException {
        CategoryChart chart = new CategoryChart(1100, 480);
        List<Object> groups = series.values().stream()
                .flatMap(points -> points.keySet().stream())
                .distinct()
                .toList();
        getDrawableSeries()
                .forEach((name, points) -> chart.addSeries(
                        name,
                        groups,
                        groups.stream()
                                .map(group -> points.getOrDefault(group, 0.0))
                                .map(y -> y.isNaN() ? 0.0 : y)
                                .toList()));
        chart.setTitle(title);
        chart.setYAxisTitle(unit);
        applyStyle(chart.getStyler()).setXAxisLabelRotation(45);
        if (!getDrawableSeries().isEmpty()) {
            report.addChart(file, chart);
        }
    }

    /** Draws a line for each series, whose x values are seconds. */
    public void drawLines(Report report, String file) throws IOException {
        XYChart chart = new XYChart(900, 360);
        getDrawableSeries()
                .forEach((name, points) -> chart.addSeries(
                                name, List.copyOf(points.keySet()), List.copyOf(points.values()))
                        .setMarker(SeriesMarkers.CIRCLE));
        chart.setTitle(title);
        chart.setXAxisTitle("seconds");
        chart.setYAxisTitle(unit);
        applyStyle(chart.getStyler()).setMarkerSize(4);
        if (!getDrawableSeries().isEmpty()) {
            report.addChart(file, chart);
        }
    }

    private Map<String, Map<Object, Double>> getDrawableSeries() {
        Map<String, Map<Object, Double>> drawable = new LinkedHashMap<>(series);
        drawable.values().removeIf(points -> points.values().stream().allMatch(y -> y.isNaN()));
        return drawable;
    }

    private static AxesChartStyler applyStyle(AxesChartStyler styler) {
        styler.setChartBackgroundColor(Color.WHITE);
        styler.setPlotGridVerticalLinesVisible(false);
        styler.setYAxisMin(0.0);
        return styler;
    }
}
