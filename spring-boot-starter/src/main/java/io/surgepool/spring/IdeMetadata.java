package io.surgepool.spring;

import io.surgepool.config.Setting;
import io.surgepool.spring.actuate.StallDetector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.json.JsonWriter;

/** A build step, left out of the jar: writes the metadata with which IDEs complete {@code surgepool.*}. */
final class IdeMetadata {
    private IdeMetadata() {}

    public static void main(String[] arguments) throws IOException {
        Map<Setting<?>, String> inherited = new HashMap<>(ConnectorSettings.SIZE_PROPERTIES);
        inherited.put(Setting.DRAIN_TIMEOUT, ConnectorSettings.SHUTDOWN_TIMEOUT_PROPERTY);
        inherited.put(Setting.NAME_PREFIX, "the connector's name");
        inherited.put(Setting.VIRTUAL_THREADS, ConnectorSettings.VIRTUAL_THREADS_PROPERTY);

        List<Map<String, Object>> properties = new ArrayList<>();
        Map<String, Object> enabled =
                createProperty(SurgepoolProperties.ENABLED, Boolean.class, "Whether Tomcat runs on Surgepool.");
        enabled.put("defaultValue", true);
        properties.add(enabled);
        Map<String, Object> healthEnabled = createProperty(
                "management.health.surgepool.enabled", Boolean.class, "Whether to enable the Surgepool health check.");
        healthEnabled.put("defaultValue", true);
        properties.add(healthEnabled);
        Map<String, Object> stallTimeout = createProperty(
                StallDetector.TIMEOUT_PROPERTY,
                Duration.class,
                "How long a full pool completes no request before its health is DOWN.");
        stallTimeout.put("defaultValue", StallDetector.DEFAULT_TIMEOUT.toSeconds() + "s");
        properties.add(stallTimeout);
        for (Setting<?> setting : SurgepoolProperties.SETTINGS) {
            String source = inherited.get(setting);
            Map<String, Object> property = createProperty(
                    SurgepoolProperties.getPropertyName(setting),
                    setting.type(),
                    setting.description() + " Takes " + setting.allowed() + "."
                            + (source == null ? "" : " By default it follows " + source + "."));
            if (source == null) {
                property.put("defaultValue", formatDefault(setting));
            }
            properties.add(property);
        }
        Files.writeString(Path.of(arguments[0]), JsonWriter.standard().writeToString(Map.of("properties", properties)));
    }

    // Sorted, so that the build is reproducible.
    private static Map<String, Object> createProperty(String name, Class<?> type, String description) {
        String typeName = type == List.class ? "java.util.List<java.lang.String>" : type.getName();
        return new TreeMap<>(Map.of("name", name, "type", typeName, "description", description));
    }

    private static <T> Object formatDefault(Setting<T> setting) {
        T value = setting.defaultValue();
        if (value.equals(Setting.OFF)) {
            return "-1"; // An IDE would mark "off" as a malformed Duration.
        }
        return value instanceof Duration ? setting.format(value) : value;
    }
}
