package io.surgepool.config;

import io.surgepool.internal.util.Strings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable set of checked values. A setting that was not given has its default. */
public final class Settings {
    private static final Settings DEFAULTS = new Settings(Map.of());

    private final Map<Setting<?>, Object> given;

    private Settings(Map<Setting<?>, Object> given) {
        this.given = given;
    }

    /** Returns the set in which nothing is given. */
    public static Settings defaults() {
        return DEFAULTS;
    }

    @SuppressWarnings("unchecked") // with() stores only a Setting<T>'s own T
    public <T> T get(Setting<T> setting) {
        return (T) given.getOrDefault(setting, setting.defaultValue());
    }

    /** Returns a value as text that {@link #with(String, String)} reads. */
    public <T> String format(Setting<T> setting) {
        return setting.format(get(setting));
    }

    /** Returns whether the setting was given, even if as its default. */
    public boolean isGiven(Setting<?> setting) {
        return given.containsKey(setting);
    }

    /**
     * Returns a copy with one value changed.
     *
     * @throws IllegalArgumentException if the value is not allowed
     */
    public <T> Settings with(Setting<T> setting, T value) {
        return with(new Settings(Map.of(setting, setting.check(value))));
    }

    /**
     * Returns a copy with one value changed, both name and value as people type them.
     *
     * @throws IllegalArgumentException if the name is unknown or the value is not allowed
     */
    public Settings with(String name, String value) {
        Setting<?> setting = Setting.find(name).orElseThrow(() -> unknown(name, value));
        return with(new Settings(Map.of(setting, setting.parse(value))));
    }

    /** Returns a copy in which everything given in {@code changes} overrides this set. */
    public Settings with(Settings changes) {
        Map<Setting<?>, Object> merged = new HashMap<>(given);
        merged.putAll(changes.given);
        return new Settings(Map.copyOf(merged));
    }

    /**
     * Returns this set, having checked that all it gives applies to {@code scope}.
     *
     * @throws IllegalArgumentException naming the first setting that does not
     */
    public Settings requireScope(Setting.Scope scope) {
        for (Setting<?> setting : Setting.all()) {
            if (isGiven(setting) && !setting.appliesTo(scope)) {
                throw new IllegalArgumentException(setting + "=" + Strings.quote(format(setting))
                        + " does not apply to a " + scope.name().toLowerCase(Locale.ROOT) + ": use "
                        + Setting.all().stream()
                                .filter(other -> other.appliesTo(scope))
                                .toList());
            }
        }
        return this;
    }

    /** Returns the given settings as names and text, in the order of {@link Setting#all}. */
    public Map<String, String> toText() {
        Map<String, String> text = new LinkedHashMap<>();
        Setting.all().stream().filter(this::isGiven).forEach(setting -> text.put(setting.name(), format(setting)));
        return text;
    }

    private static IllegalArgumentException unknown(String name, String value) {
        String nearest = Strings.findNearest(
                name, Setting.all().stream().map(Setting::name).toList());
        return new IllegalArgumentException("unknown setting " + Strings.quote(name) + " with value "
                + Strings.quote(value) + ": the nearest known name is " + nearest + ", which takes "
                + Setting.find(nearest).orElseThrow().allowed());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && given.equals(that.given);
    }

    @Override
    public int hashCode() {
        return given.hashCode();
    }

    @Override
    public String toString() {
        return toText().toString();
    }
}
