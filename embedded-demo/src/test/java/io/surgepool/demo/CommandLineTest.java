package io.surgepool.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private final StringWriter output = new StringWriter();

    @ParameterizedTest
    @CsvSource({
        "--help,             0, 'hung, database, overload, spike'",
        "--run=flood,        2, flood",
        "--port=70000,       2, --port must be from 0 to 65535",
        "--max-queue-size=0, 2, --max-queue-size must be 1 or more"
    })
    void printsUsageOrValidationError(String flag, int exitCode, String message) {
        assertThat(runCommand(flag)).isEqualTo(exitCode);
        assertThat(output.toString().replaceAll("\\s+", " ")).contains(message);
    }

    @Test
    void portInUsePrintsOneLine() throws Exception {
        try (var occupied = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(runCommand("--port=" + occupied.getLocalPort())).isEqualTo(1);
            assertThat(output.toString())
                    .hasLineCount(1)
                    .contains("Cannot listen on port " + occupied.getLocalPort(), "--port 0");
        }
    }

    @Test
    void runsAScenarioInTheTerminalAndExits() {
        assertThat(runCommand("--run", "Spike", "--max-queue-size", "5")).isZero();
        assertThat(output.toString())
                .contains("a queue of 5")
                .containsPattern("Stock executor, /quotes: +300 sent, +\\d+ served in time, +0 got 503")
                .containsPattern("Surgepool, /quotes: +300 sent, .* 0 failed")
                .containsPattern("Spike: .* of 300 to /quotes, Surgepool served \\d+");
    }

    private int runCommand(String... flags) {
        var writer = new PrintWriter(output, true);
        return Main.createCommandLine().setOut(writer).setErr(writer).execute(flags);
    }
}
