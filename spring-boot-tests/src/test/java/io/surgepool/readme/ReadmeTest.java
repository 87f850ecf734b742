package io.surgepool.readme;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The README's snippets come from examples that compile. Only this module has Tomcat and Spring to compile them. */
class ReadmeTest {
    private static final Path PROJECT = Path.of("..");

    @ParameterizedTest
    @ValueSource(strings = {"java", "xml"})
    void everySnippetOccursInAnExample(String language) throws IOException {
        List<String> examples = new ArrayList<>();
        for (Path file : findExampleFiles("." + language)) {
            examples.add(readWithoutIndentation(file));
        }
        List<String> snippets = Pattern.compile(
                        "^```" + language + "\\b[^\\n]*(\\n.*?)^```", Pattern.MULTILINE | Pattern.DOTALL)
                .matcher(readWithoutIndentation(PROJECT.resolve("README.md")))
                .results()
                .map(block -> block.group(1))
                .toList();

        assertThat(snippets).as("%s blocks of README.md", language).isNotEmpty().noneMatch(String::isBlank);
        assertThat(snippets)
                .filteredOn(snippet -> examples.stream().noneMatch(example -> example.contains(snippet)))
                .as("blocks of README.md that are in no file under examples/")
                .isEmpty();
    }

    @Test
    void theJavaExamplesCompile(@TempDir Path classes) throws IOException {
        List<Path> sources = findExampleFiles(".java");
        assertThat(sources).isNotEmpty();
        String[] arguments = Stream.concat(
                        Stream.of("-proc:none", "-d", classes.toString(), "-cp", System.getProperty("java.class.path")),
                        sources.stream().map(Path::toString))
                .toArray(String[]::new);
        var messages = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler().run(null, messages, messages, arguments);

        assertThat(status).as(() -> messages.toString(StandardCharsets.UTF_8)).isZero();
    }

    private static List<Path> findExampleFiles(String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(PROJECT.resolve("examples"))) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    /** Every line has a line break on both sides, so that only whole lines match. */
    private static String readWithoutIndentation(Path file) throws IOException {
        return Files.readAllLines(file).stream().map(String::strip).collect(joining("\n", "\n", "\n"));
    }
}
