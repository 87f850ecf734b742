package io.surgepool.internal.admission;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The immutable patterns of {@code neverShed}, {@code routeLimits} and {@code routePriorities}. Within each setting, the
 * most specific pattern that matches a path applies.
 */
final class PathRules {
    static final PathRules EMPTY = new PathRules(List.of(), List.of(), List.of());
    static final int MAX_EXEMPT_PER_PATTERN = 8;

    enum Priority {
        HIGH,
        NORMAL,
        LOW
    }

    /** Counts the running requests of one {@code routeLimits} or {@code neverShed} pattern. */
    static final class PatternLimit {
        final AtomicInteger running = new AtomicInteger();
        volatile int limit;
        volatile long lastAcquireNanos;

        PatternLimit(int limit) {
            this.limit = limit;
        }

        int getAvailableCount() {
            return limit - running.get();
        }
    }

    /** The rules for one path. {@code exemption} is null unless the path is in {@code neverShed}. */
    record Match(@Nullable PatternLimit exemption, @Nullable PatternLimit limit, Priority priority) {
        static final Match NONE = new Match(null, null, Priority.NORMAL);
    }

    private record Rule<V>(String base, boolean prefix, V value) {
        boolean matches(String path) {
            return path.startsWith(base)
                    && (path.length() == base.length() || (prefix && path.charAt(base.length()) == '/'));
        }
    }

    private final List<Rule<PatternLimit>> exemptions;
    private final List<Rule<PatternLimit>> limits;
    private final List<Rule<Priority>> priorities;

    private PathRules(
            List<Rule<PatternLimit>> exemptions, List<Rule<PatternLimit>> limits, List<Rule<Priority>> priorities) {
        this.exemptions = exemptions;
        this.limits = limits;
        this.priorities = priorities;
    }

    /** Returns the rules of {@code settings}. A pattern that is also in these rules keeps its counter. */
    PathRules update(Settings settings) {
        return new PathRules(
                parseRules(
                        settings.get(Setting.NEVER_SHED).stream()
                                .map(pattern -> pattern + "=" + MAX_EXEMPT_PER_PATTERN)
                                .toList(),
                        (rule, limit) -> reuseCounter(exemptions, rule, limit)),
                parseRules(settings.get(Setting.ROUTE_LIMITS), (rule, limit) -> reuseCounter(limits, rule, limit)),
                parseRules(
                        settings.get(Setting.ROUTE_PRIORITIES),
                        (_, name) -> Priority.valueOf(name.toUpperCase(Locale.ROOT))));
    }

    Match match(String path) {
        PatternLimit exemption = findValue(exemptions, path);
        PatternLimit limit = findValue(limits, path);
        Priority priority = findValue(priorities, path);
        return exemption == null && limit == null && priority == null
                ? Match.NONE
                : new Match(exemption, limit, priority == null ? Priority.NORMAL : priority);
    }

    private static <V> @Nullable V findValue(List<Rule<V>> rules, String path) {
        for (int i = 0; i < rules.size(); i++) {
            if (rules.get(i).matches(path)) {
                return rules.get(i).value();
            }
        }
        return null;
    }

    private static <V> List<Rule<V>> parseRules(List<String> entries, BiFunction<Rule<?>, String, V> valueParser) {
        List<Rule<V>> rules = new ArrayList<>();
        for (String entry : entries) {
            int separatorIndex = entry.lastIndexOf('=');
            boolean prefix = entry.startsWith("/*", separatorIndex - 2);
            String base = entry.substring(0, prefix ? separatorIndex - 2 : separatorIndex);
            Rule<String> parsed = new Rule<>(base, prefix, entry.substring(separatorIndex + 1));
            rules.add(new Rule<>(base, prefix, valueParser.apply(parsed, parsed.value())));
        }
        rules.sort(
                Comparator.<Rule<V>>comparingInt(rule -> -rule.base().length()).thenComparing(Rule::prefix));
        return rules;
    }

    private static PatternLimit reuseCounter(List<Rule<PatternLimit>> previous, Rule<?> rule, String limit) {
        PatternLimit counter = previous.stream()
                .filter(each -> each.base().equals(rule.base()) && each.prefix() == rule.prefix())
                .map(Rule::value)
                .findFirst()
                .orElseGet(() -> new PatternLimit(0));
        counter.limit = Integer.parseInt(limit);
        return counter;
    }
}
