package io.surgepool.boot;

import static io.surgepool.boot.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@link TestApplication} in a JVM of its own, for what a class path, a variable or Tomcat's static state decides. */
record ForkedApplication(Process process, Path log) implements AutoCloseable {
    static final String REACTIVE_JARS = ".*(webflux|netty|reactor).*";

    private static final Pattern PORT = Pattern.compile(TestApplication.READY_MESSAGE + "(\\d+) (\\d+)\\R");

    /** Starts without the jars whose file names {@code without} matches. */
    static ForkedApplication start(Path directory, String without, Map<String, String> variables, String... properties)
            throws IOException {
        List<String> all = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
        List<String> retainedEntries = all.stream()
                .filter(entry -> !new File(entry).getName().matches(without))
                .toList();
        assertThat(retainedEntries).hasSizeLessThan(all.size());
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                String.join(File.pathSeparator, retainedEntries),
                TestApplication.class.getName()));
        Arrays.stream(properties).forEach(property -> command.add("--" + property));
        Path log = directory.resolve("output.log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().putAll(variables);
        return new ForkedApplication(builder.start(), log);
    }

    TestClient client() throws IOException {
        return createClient(1);
    }

    TestClient management() throws IOException {
        return createClient(2);
    }

    private TestClient createClient(int groupIndex) throws IOException {
        waitUntil(() -> !process.isAlive() || PORT.matcher(readOutput()).find());
        Matcher port = PORT.matcher(readOutput());
        assertThat(port.find()).as(readOutput()).isTrue();
        return new TestClient(Integer.parseInt(port.group(groupIndex)));
    }

    String readOutput() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
