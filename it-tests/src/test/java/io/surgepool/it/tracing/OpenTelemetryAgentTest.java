package io.surgepool.it.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real agent in a forked JVM, with its default instrumentation and no option that names Surgepool. */
class OpenTelemetryAgentTest {
    @Test
    void tracesFollowTasksAndWaitingRequests(@TempDir Path directory) throws Exception {
        String output = runUnderAgent(directory);
        List<String> results = output.lines()
                .filter(line -> line.startsWith("RESULT "))
                .map(line -> line.substring("RESULT ".length()))
                .toList();

        for (SubmissionMethod method : SubmissionMethod.values()) {
            assertThat(results).contains("injected " + method + ": continued");
            for (String executor : List.of("pool", "decorated", "partition")) {
                assertThat(results)
                        .contains(
                                executor + " " + method + ": continued",
                                executor + " " + method + " with no span: untraced");
            }
        }
        assertThat(results).contains("pool timed execute: continued", "pool tryExecuteNow: continued", "control: lost");
        assertThat(results)
                .filteredOn(line -> line.startsWith("request "))
                .hasSize(3)
                .allMatch(line -> line.endsWith(": continued"));
    }

    private static String runUnderAgent(Path directory) throws Exception {
        Path log = directory.resolve("output.log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-javaagent:" + System.getProperty("it.agent"),
                        // The agent must open no connection: no exporter, and no provider that queries a cloud's
                        // metadata.
                        "-Dotel.traces.exporter=none",
                        "-Dotel.metrics.exporter=none",
                        "-Dotel.logs.exporter=none",
                        "-Dotel.java.enabled.resource.providers=io.opentelemetry.sdk.autoconfigure.EnvironmentResourceProvider",
                        "-Dotel.resource.providers.aws.enabled=false",
                        "-Dotel.resource.providers.azure.enabled=false",
                        "-Dotel.resource.providers.gcp.enabled=false",
                        "-Dit.tempDirectory=" + directory,
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        TracedProgram.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("OTEL_"));
        Process process = builder.start();
        try {
            boolean exited = process.waitFor(4, TimeUnit.MINUTES);
            String output = Files.readString(log);
            System.out.println(output);
            assertThat(exited && process.exitValue() == 0).as(output).isTrue();
            return output;
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}
