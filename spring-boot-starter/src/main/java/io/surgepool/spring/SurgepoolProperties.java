package io.surgepool.spring;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import io.surgepool.internal.util.Strings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads {@code surgepool.*}: one property for each {@link Setting} of a pool, and {@code surgepool.enabled}. */
final class SurgepoolProperties {
    static final String ENABLED = "surgepool.enabled";
    static final List<Setting<?>> SETTINGS = Setting.all().stream()
            .filter(setting -> setting.appliesTo(Setting.Scope.POOL))
            .toList();

    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("surgepool");
    private static final List<String> NAMES = Stream.concat(
                    Stream.of(ENABLED), SETTINGS.stream().map(SurgepoolProperties::getPropertyName))
            .toList();

    private static final int MAX_MISSPELLING_EDITS = 2;

    private final Environment environment;
    private final Binder binder;

    SurgepoolProperties(Environment environment) {
        this.environment = environment;
        this.binder = Binder.get(environment);
    }

    static String getPropertyName(Setting<?> setting) {
        return PREFIX + "." + DataObjectPropertyName.toDashedForm(setting.name());
    }

    boolean isEnabled() {
        return find(ENABLED, Boolean.class).orElse(true);
    }

    /** Returns any property of the application, converted by Boot's rules. */
    <T> Optional<T> find(String name, Class<T> type) {
        return Optional.ofNullable(binder.bind(name, type).orElse(null));
    }

    /**
     * Returns the settings that were given.
     *
     * @throws InvalidConfigurationPropertyValueException for an unknown name or a bad value
     */
    Settings readSettings() {
        ConfigurationPropertySources.get(environment).forEach(SurgepoolProperties::rejectUnknownNames);
        Settings settings = Settings.defaults();
        for (Setting<?> setting : SETTINGS) {
            String text = readText(setting);
            // An empty value is how a profile or a variable unsets a property.
            if (!text.isBlank()) {
                settings = withValue(settings, setting, text);
            }
        }
        return settings;
    }

    private String readText(Setting<?> setting) {
        return setting.type() == List.class
                ? String.join(
                        ",",
                        binder.bind(getPropertyName(setting), Bindable.listOf(String.class))
                                .orElseGet(List::of))
                : find(getPropertyName(setting), String.class).orElse("");
    }

    private static Settings withValue(Settings settings, Setting<?> setting, String text) {
        try {
            return settings.with(
                    setting.name(), setting.type() == Duration.class ? normalizeDuration(text.strip()) : text);
        } catch (IllegalArgumentException invalid) {
            throw new InvalidConfigurationPropertyValueException(getPropertyName(setting), text, invalid.getMessage());
        }
    }

    /** Rewrites the durations that only Spring parses, such as {@code PT30S} and {@code 1d}. */
    private static String normalizeDuration(String text) {
        // YAML reads a bare off as false.
        if (text.equals("false")) {
            return "off";
        }
        try {
            Duration time = DurationStyle.detectAndParse(text);
            return time.equals(Duration.ofMillis(time.toMillis())) ? time.toMillis() + "ms" : text;
        } catch (IllegalArgumentException | ArithmeticException _) {
            return text;
        }
    }

    private static void rejectUnknownNames(ConfigurationPropertySource source) {
        if (!(source instanceof IterableConfigurationPropertySource names)) {
            return;
        }
        boolean variables = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        for (ConfigurationPropertyName name : names.filter(PREFIX::isAncestorOf)) {
            // The environment is shared: Kubernetes sets SURGEPOOL_PORT, and a build may set SURGEPOOL_VERSION.
            if (!isKnown(name, variables) && (!variables || resemblesKnownName(name))) {
                ConfigurationProperty property = source.getConfigurationProperty(name);
                throw new InvalidConfigurationPropertyValueException(
                        name.toString(), property == null ? null : property.getValue(), describeUnknownName(name));
            }
        }
    }

    private static String describeUnknownName(ConfigurationPropertyName name) {
        return SETTINGS.stream()
                .filter(setting ->
                        ConfigurationPropertyName.of(getPropertyName(setting)).isAncestorOf(name))
                .map(setting -> getPropertyName(setting) + " is not a map: use " + setting.allowed())
                .findFirst()
                .orElseGet(() -> "There is no such property. The nearest known name is "
                        + Strings.findNearest(name.toString(), NAMES));
    }

    private static boolean resemblesKnownName(ConfigurationPropertyName name) {
        String letters = keepLetters(name.toString());
        return NAMES.stream()
                .anyMatch(known -> Strings.computeEditDistance(letters, keepLetters(known)) <= MAX_MISSPELLING_EDITS);
    }

    private static String keepLetters(String name) {
        return name.replaceAll("[^a-z]", "");
    }

    private static boolean isKnown(ConfigurationPropertyName name, boolean variable) {
        int last = name.getNumberOfElements() - 1;
        if (name.isNumericIndex(last)) {
            return SETTINGS.stream()
                    .anyMatch(setting -> setting.type() == List.class
                            && matchesName(name.chop(last), getPropertyName(setting), variable));
        }
        return NAMES.stream().anyMatch(known -> matchesName(name, known, variable));
    }

    // Boot binds both SURGEPOOL_MAXTHREADS and SURGEPOOL_MAX_THREADS, and lists the latter as surgepool.max.threads.
    private static boolean matchesName(ConfigurationPropertyName name, String known, boolean variable) {
        return name.equals(ConfigurationPropertyName.of(known))
                || (variable && name.equals(ConfigurationPropertyName.of(known.replace('-', '.'))));
    }
}
