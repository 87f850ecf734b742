package io.surgepool.it.executor;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The reference page says what the definitions say. */
class SettingsPageTest {
    @Test
    void theTableHasOneRowForEachSetting() throws IOException {
        List<String> rows = Files.readAllLines(Path.of("../docs/settings.md")).stream()
                .dropWhile(line -> !line.startsWith("| Setting |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .toList();

        assertThat(rows)
                .containsExactlyElementsOf(
                        Setting.all().stream().map(SettingsPageTest::row).toList());
    }

    private static String row(Setting<?> setting) {
        String byDefault = Settings.defaults().format(setting);
        String scopes = Arrays.stream(Setting.Scope.values())
                .filter(setting::appliesTo)
                .map(scope -> scope.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", "));
        return "| `%s` | %s | %s | %s | %s | %s |"
                .formatted(
                        setting.name(),
                        byDefault.isEmpty() ? "none" : "`" + byDefault + "`",
                        setting.description(),
                        // The page explains times once, below the table.
                        setting.allowed().replaceFirst(", such as .*", ""),
                        scopes,
                        setting.isLive() ? "yes" : "no");
    }
}
