package io.surgepool.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of value is read, checked and written. {@code reader} and {@code canonical} give null for a value
 * that is not allowed.
 */
record SettingType<T>(
        Class<? super T> javaType,
        String allowed,
        Function<String, @Nullable T> reader,
        Function<T, @Nullable T> canonical,
        Function<T, String> writer) {

    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?\\d{1,18}");
    // Three decimals are rejected: "1.500s" is a second and a half to some and 1,500 seconds to others.
    private static final Pattern TIME = Pattern.compile("([+-]?\\d{1,12}(?:\\.\\d{1,2})?)\\h*([a-z]*)");
    private static final Pattern PATH = Pattern.compile("/\\*|/|(/(?!\\.\\.?(/|$))[^/*?#;,%\\s\\p{Cc}]++)++(/\\*?)?");
    private static final int MAX_PATH_COUNT = 100;
    private static final Duration MAX_TIME = Duration.ofMillis(Integer.MAX_VALUE);
    private static final Map<String, Long> MILLIS_PER_UNIT =
            Map.of("", 1L, "ms", 1L, "s", 1_000L, "sec", 1_000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L);

    static SettingType<Integer> integer(int min, int max) {
        return new SettingType<>(
                Integer.class,
                max == Integer.MAX_VALUE ? "an integer, " + min + " or more" : "an integer from " + min + " to " + max,
                SettingType::readInt,
                value -> value >= min && value <= max ? value : null,
                String::valueOf);
    }

    static SettingType<Integer> capacity() {
        return new SettingType<>(
                Integer.class,
                "an integer (0 for no queue), or -1 or unbounded",
                text -> text.equalsIgnoreCase("unbounded") || text.equalsIgnoreCase("Integer.MAX_VALUE")
                        ? Integer.valueOf(Setting.UNBOUNDED)
                        : readInt(text),
                value -> value < -1 ? null : Integer.valueOf(value == -1 ? Setting.UNBOUNDED : value),
                value -> value == Setting.UNBOUNDED ? "unbounded" : value.toString());
    }

    static SettingType<Duration> duration() {
        return duration("a duration from 0 to 24 days", value -> value.isNegative() ? null : value);
    }

    static SettingType<Duration> durationOrOff(Duration min) {
        return duration(
                "off (or -1), or a duration from " + writeDuration(min) + " to 24 days",
                value -> value.isNegative() ? Setting.OFF : value.compareTo(min) < 0 ? null : value);
    }

    private static SettingType<Duration> duration(String range, Function<Duration, @Nullable Duration> canonical) {
        return new SettingType<>(
                Duration.class,
                range + ", such as 500ms, 45s or 2m (a bare number is milliseconds)",
                SettingType::readDuration,
                value -> value.compareTo(MAX_TIME) > 0 ? null : canonical.apply(value),
                SettingType::writeDuration);
    }

    static SettingType<Boolean> flag() {
        return new SettingType<>(
                Boolean.class,
                "true or false",
                text -> Map.of("true", true, "false", false).get(text.toLowerCase(Locale.ROOT)),
                value -> value,
                String::valueOf);
    }

    static SettingType<String> label() {
        return new SettingType<>(
                String.class,
                "up to 200 characters, none of them a control character",
                text -> text,
                value -> value.length() <= 200 && value.chars().noneMatch(Character::isISOControl) ? value : null,
                value -> value);
    }

    static SettingType<List<String>> paths() {
        return new SettingType<>(
                List.class,
                "up to 100 comma-separated, decoded paths that start with /, each exact or ending in /*",
                SettingType::splitList,
                value -> value.size() <= MAX_PATH_COUNT && value.stream().allMatch(PATH.asMatchPredicate())
                        ? List.copyOf(value)
                        : null,
                value -> String.join(",", value));
    }

    static SettingType<String> choice(List<String> choices) {
        return new SettingType<>(
                String.class,
                String.join(", ", choices.subList(0, choices.size() - 1)) + " or " + choices.getLast(),
                text -> text,
                value -> choices.stream()
                        .filter(value.strip()::equalsIgnoreCase)
                        .findFirst()
                        .orElse(null),
                value -> value);
    }

    /** A list of {@code path=value} entries with distinct paths. */
    static <V> SettingType<List<String>> pathValues(SettingType<V> valueType, String example) {
        return new SettingType<>(
                List.class,
                "up to 100 comma-separated entries like " + example + ", each a distinct path as in neverShed and "
                        + valueType.allowed(),
                text -> splitList(
                        Arrays.stream(text.split("=", -1)).map(String::strip).collect(Collectors.joining("="))),
                entries -> canonicalizeEntries(entries, valueType),
                value -> String.join(",", value));
    }

    private static <V> @Nullable List<String> canonicalizeEntries(List<String> entries, SettingType<V> valueType) {
        Map<String, String> entriesByPath = new LinkedHashMap<>();
        for (String entry : entries) {
            int separatorIndex = entry.lastIndexOf('=');
            String path = entry.substring(0, Math.max(0, separatorIndex)).strip();
            V parsed =
                    valueType.reader().apply(entry.substring(separatorIndex + 1).strip());
            V value = parsed == null ? null : valueType.canonical().apply(parsed);
            if (value == null
                    || !PATH.matcher(path).matches()
                    || entriesByPath.put(path, path + "=" + valueType.writer().apply(value)) != null
                    || entriesByPath.size() > MAX_PATH_COUNT) {
                return null;
            }
        }
        return List.copyOf(entriesByPath.values());
    }

    private static List<String> splitList(String text) {
        return Arrays.stream(text.split("[,\\s]+"))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private static @Nullable Integer readInt(String text) {
        if (!WHOLE_NUMBER.matcher(text).matches()) {
            return null;
        }
        long value = Long.parseLong(text);
        return value == (int) value ? Integer.valueOf((int) value) : null;
    }

    private static @Nullable Duration readDuration(String text) {
        if (text.equalsIgnoreCase("off")) {
            return Setting.OFF;
        }
        Matcher time = TIME.matcher(text.toLowerCase(Locale.ROOT));
        Long unit = time.matches() ? MILLIS_PER_UNIT.get(time.group(2)) : null;
        if (unit == null) {
            return null;
        }
        BigDecimal millis = new BigDecimal(time.group(1)).multiply(BigDecimal.valueOf(unit));
        return millis.stripTrailingZeros().scale() > 0 ? null : Duration.ofMillis(millis.longValue());
    }

    private static String writeDuration(Duration time) {
        if (time.isNegative()) {
            return "off";
        }
        long millis = time.toMillis();
        return millis > 0 && millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
    }
}
