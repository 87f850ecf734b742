package io.surgepool.bench;

import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What to run, and for how long. */
public final class Options {
    /** Fewer shapes rather than much shorter trials, which would measure the JIT compiler. */
    private static final List<String> QUICK_SHAPES = List.of(
            "one",
            "burst-1000",
            "block-200",
            "memory",
            "tiny-16",
            "tiny-256",
            "paced",
            "h2",
            "hang",
            "database-3x",
            "tasks");

    @Option(names = "--quick", description = "A few shapes and few rounds, in a few minutes.")
    private boolean quick;

    @Option(
            names = "--shape",
            split = ",",
            paramLabel = "NAME",
            description = "Only these shapes or groups; * is a wildcard. See --list.")
    private List<String> shapes = new ArrayList<>();

    @Option(names = "--skip", split = ",", paramLabel = "NAME", description = "Not these shapes, groups or pools.")
    private List<String> excluded = new ArrayList<>();

    @Option(names = "--pool", split = ",", paramLabel = "NAME", description = "Only these pools.")
    private List<String> pools = new ArrayList<>();

    @Option(names = "--rounds", description = "Trials per pool and shape. Default: dispatch and entry 3, http 9.")
    private @Nullable Integer rounds;

    @Option(
            names = "--seconds",
            description = "Length of a trial. Default: dispatch and entry 3.3, http 1, incidents 10.")
    private @Nullable Double seconds;

    @Option(names = "--serial", description = "In incidents, never run the pools of a shape at the same time.")
    private boolean serial;

    @Option(names = "--minutes", description = "Length of the soak's traffic. Default: 10.")
    private @Nullable Double minutes;

    @Option(names = "--tasks", description = "Number of the soak's tasks. Default: 100000000.")
    private @Nullable Integer tasks;

    @Option(names = "--out", paramLabel = "DIRECTORY", description = "Default: target/results/<time>.")
    Path outputDirectory = Path.of(
            "target",
            "results",
            LocalDateTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss")));

    public int getRoundCount(int defaultValue, int quickValue) {
        return selectValue(rounds, defaultValue, quickValue);
    }

    public double getSeconds(double defaultValue, double quickValue) {
        return selectValue(seconds, defaultValue, quickValue);
    }

    public double getSeconds(double defaultValue) {
        return getSeconds(defaultValue, defaultValue);
    }

    public boolean isSerial() {
        return serial;
    }

    public double getMinutes() {
        return selectValue(minutes, 10.0, 0.2);
    }

    public int getTaskCount() {
        return selectValue(tasks, 100_000_000, 5_000_000);
    }

    private <T> T selectValue(@Nullable T explicit, T defaultValue, T quickValue) {
        return Objects.requireNonNullElse(explicit, quick ? quickValue : defaultValue);
    }

    public <S extends Shape> List<S> selectShapes(List<S> all) {
        return all.stream().filter(this::isSelected).toList();
    }

    public boolean isSelected(Shape shape) {
        return isIncluded(quick && shapes.isEmpty() ? QUICK_SHAPES : shapes, shape.name(), shape.group());
    }

    public List<String> selectPools(List<String> all) {
        return all.stream().filter(pool -> isIncluded(pools, pool)).toList();
    }

    /** Returns the order of trials in a round. It is reversed each time, so that drift favours no pool. */
    public static <T> List<T> orderForRound(List<T> pools, int round) {
        return round % 2 == 1 ? pools.reversed() : pools;
    }

    /** Returns the suites that have something to run, and rejects options that would silently run nothing. */
    List<Suite> selectSuites(List<Suite> suites) {
        if (Stream.<@Nullable Number>of(rounds, seconds, minutes, tasks)
                .anyMatch(number -> number != null && !(number.doubleValue() > 0))) {
            throw new IllegalArgumentException("--rounds, --seconds, --minutes and --tasks must be above 0");
        }
        List<String> shapeNames = suites.stream()
                .flatMap(suite -> suite.getShapes().stream())
                .flatMap(shape -> Stream.of(shape.name(), shape.group()))
                .toList();
        List<String> poolNames =
                suites.stream().flatMap(suite -> suite.getPools().stream()).toList();
        requireKnown("--shape", shapes, shapeNames);
        requireKnown("--pool", pools, poolNames);
        requireKnown(
                "--skip",
                excluded,
                Stream.concat(shapeNames.stream(), poolNames.stream()).toList());
        List<Suite> selected = suites.stream()
                .filter(suite -> !selectShapes(suite.getShapes()).isEmpty()
                        && !selectPools(suite.getPools()).isEmpty())
                .toList();
        if (selected.isEmpty()) {
            throw new IllegalArgumentException("These options leave nothing to run: see --list");
        }
        return selected;
    }

    private static void requireKnown(String option, List<String> patterns, List<String> known) {
        for (String pattern : patterns) {
            if (known.stream().noneMatch(name -> matches(pattern, name))) {
                throw new IllegalArgumentException(option + " " + pattern + " matches nothing: see --list");
            }
        }
    }

    private boolean isIncluded(List<String> included, String... names) {
        return (included.isEmpty() || anyMatches(included, names)) && !anyMatches(excluded, names);
    }

    private static boolean anyMatches(List<String> patterns, String... names) {
        return patterns.stream().anyMatch(pattern -> Stream.of(names).anyMatch(name -> matches(pattern, name)));
    }

    private static boolean matches(String pattern, String name) {
        return name.matches("(?i)" + Pattern.quote(pattern.strip()).replace("*", "\\E.*\\Q"));
    }
}
