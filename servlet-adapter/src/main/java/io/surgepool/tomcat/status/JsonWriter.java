package io.surgepool.tomcat.status;

import static java.util.stream.Collectors.joining;

import io.surgepool.internal.util.Strings;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serializes records as JSON, because a jar in Tomcat's lib directory must have no dependencies. A duration is written
 * in milliseconds, and its name gets the suffix "Millis".
 */
final class JsonWriter {
    private static final Pattern ESCAPED_CHARACTERS = Pattern.compile("[\"\\\\<>&\\p{Cc}\\p{Zl}\\p{Zp}]");

    private JsonWriter() {}

    static String write(@Nullable Object value) {
        return switch (value) {
            case RequestStatistics requests -> writeRecord(sumRoutesByLabel(requests));
            case Record record -> writeRecord(record);
            case Map<?, ?> map ->
                map.entrySet().stream()
                        .map(entry -> write(entry.getKey()) + ":" + write(entry.getValue()))
                        .sorted()
                        .collect(joining(",", "{", "}"));
            case List<?> list -> list.stream().map(JsonWriter::write).collect(joining(",", "[", "]"));
            case Duration duration ->
                BigDecimal.valueOf(duration.toNanos() / 1000, 3)
                        .stripTrailingZeros()
                        .toPlainString();
            case RejectionReason reason -> write(reason.getLabel());
            case Enum<?> constant -> write(constant.name().toLowerCase(Locale.ROOT));
            case String text -> '"' + Strings.escapeMatches(text, ESCAPED_CHARACTERS) + '"';
            case null, default -> String.valueOf(value);
        };
    }

    /** Clients identify a route by its label from one response to the next, so labels must be unique. */
    private static RequestStatistics sumRoutesByLabel(RequestStatistics requests) {
        return new RequestStatistics(
                requests.running(),
                requests.waiting(),
                requests.oldestRunning(),
                requests.oldestWaiting(),
                requests.completed(),
                requests.rejected(),
                requests.sumRoutesByLabel());
    }

    private static String writeRecord(Record record) {
        return Arrays.stream(record.getClass().getRecordComponents())
                .map(component -> writeComponent(record, component))
                .collect(joining(",", "{", "}"));
    }

    private static String writeComponent(Record record, RecordComponent component) {
        try {
            String name = component.getName() + (component.getType() == Duration.class ? "Millis" : "");
            return '"' + name + "\":" + write(component.getAccessor().invoke(record));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(component.toString(), e);
        }
    }
}
