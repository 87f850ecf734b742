package io.surgepool.boot;

import static io.surgepool.boot.Waits.TIMEOUT;
import static io.surgepool.boot.Waits.waitUntil;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Setting;
import io.surgepool.tomcat.SharedExecutor;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ShutdownTest {
    private static final String ENDLESS_TIMEOUT = "spring.lifecycle.timeout-per-shutdown-phase=1h";

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void drainClosesThePortAndAnswersQueuedRequests(String type) {
        try (RunningApplication application = RunningApplication.start(
                "server.tomcat.threads.max=10",
                ENDLESS_TIMEOUT,
                "spring.main.web-application-type=" + type,
                RunningApplication.EXCLUDE_NETTY)) {
            TestClient client = application.client();
            SharedExecutor pool = application.pool();
            List<CompletableFuture<HttpResponse<String>>> responses =
                    new ArrayList<>(application.occupyThreads(10, ""));
            responses.addAll(client.send(90, "/block"));
            waitUntil(() ->
                    pool.surgeExecutor().orElseThrow().statistics().requests().waiting() == 90);
            assertThat(pool.settings().get(Setting.DRAIN_TIMEOUT)).isEqualTo(Duration.ofHours(1));

            CompletableFuture<Void> closed = application.closeInBackground();
            waitUntil(() -> !client.isPortOpen());
            application.release();

            assertThat(responses)
                    .hasSize(100)
                    .allSatisfy(
                            response -> assertThat(response.join().statusCode()).isEqualTo(200));
            assertThat(closed).succeedsWithin(TIMEOUT);
            assertThat(pool.isTerminated()).isTrue();
        }
    }

    @Test
    void sigtermLogsTheDrainAndWhatItCutsOff(@TempDir Path directory) throws Exception {
        try (ForkedApplication application = ForkedApplication.start(
                directory,
                ForkedApplication.REACTIVE_JARS,
                Map.of(),
                "spring.mvc.async.request-timeout=1h",
                "spring.lifecycle.timeout-per-shutdown-phase=300ms",
                "surgepool.drain-timeout=1h")) {
            TestClient client = application.client();
            client.send(2, "/endless");
            waitUntil(() -> client.get("/blocked-count").body().equals("2"));

            application.process().destroy();

            assertThat(application.process().onExit()).succeedsWithin(TIMEOUT);
            assertThat(application.readOutput())
                    .containsPattern("(?s)stops accepting connections.*cuts off [^\\n]*2 open async request")
                    .containsOnlyOnce("cuts off")
                    .doesNotContain("ERROR");
        }
    }

    @Test
    void idleStopDoesNotWaitForAsyncRequestsThatTomcatStillCounts(CapturedOutput output) {
        try (RunningApplication application = RunningApplication.start(ENDLESS_TIMEOUT)) {
            var host = application.getConnector().getService().getContainer().findChildren()[0];
            // What an aborted async upload or a lost HTTP/2 connection leaves behind.
            ((StandardContext) host.findChildren()[0]).incrementInProgressAsyncCount();

            assertThat(application.closeInBackground()).succeedsWithin(TIMEOUT);
            assertThat(output).doesNotContain("cuts off");
        }
    }

    @Test
    void idleStopDoesNotWaitForOpenConnections() throws Exception {
        try (RunningApplication application =
                        RunningApplication.start(ENDLESS_TIMEOUT, "server.tomcat.connection-timeout=1h");
                Socket idle = new Socket(
                        InetAddress.getLoopbackAddress(), application.client().port())) {
            idle.getOutputStream().write("GET /thread HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));
            assertThat(new String(idle.getInputStream().readNBytes(12), US_ASCII))
                    .isEqualTo("HTTP/1.1 200");

            assertThat(application.closeInBackground()).succeedsWithin(TIMEOUT);
        }
    }

    @Test
    void shortDrainTimeoutLeavesRunningRequestsToBoot(CapturedOutput output) {
        try (RunningApplication application = RunningApplication.start("surgepool.drain-timeout=10ms")) {
            var response = application.occupyThreads(1, "").getFirst();

            CompletableFuture<Void> closed = application.closeInBackground();
            waitUntil(() -> output.getOut().contains("Commencing graceful shutdown"));
            application.release();

            assertThat(response.join().statusCode()).isEqualTo(200);
            assertThat(closed).succeedsWithin(TIMEOUT);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"server.shutdown=immediate", "spring.lifecycle.timeout-per-shutdown-phase=100ms"})
    void longDrainTimeoutWaitsNoLongerThanBoot(String bootProperty, CapturedOutput output) {
        try (RunningApplication application = RunningApplication.start(bootProperty, "surgepool.drain-timeout=1h")) {
            SharedExecutor pool = application.pool();
            var response = application.occupyThreads(1, "").getFirst();

            assertThat(application.closeInBackground()).succeedsWithin(TIMEOUT);
            assertThat(response).failsWithin(TIMEOUT);
            assertThat(pool.isTerminated()).isTrue();
            assertThat(output).containsPattern("WARN .*Surgepool .*1 running");
        }
    }

    @Test
    void connectorWithItsOwnExecutorClosesWhenTheDrainBegins() {
        Connector other = new Connector();
        other.getProtocolHandler().setExecutor(new VirtualThreadExecutor("own-"));
        try (RunningApplication application =
                RunningApplication.start(TomcatCustomizers.addConnector(other), ENDLESS_TIMEOUT)) {
            TestClient otherClient = new TestClient(other.getLocalPort());
            var response = application.occupyThreads(1, "").getFirst();

            CompletableFuture<Void> closed = application.closeInBackground();
            waitUntil(() -> !otherClient.isPortOpen());
            application.release();

            assertThat(response.join().statusCode()).isEqualTo(200);
            assertThat(closed).succeedsWithin(TIMEOUT);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void shutdownDelayKeepsServingWithReadinessDown(String type, CapturedOutput output) throws Exception {
        try (RunningApplication application = RunningApplication.start(
                "surgepool.shutdown-delay=1h",
                "spring.main.web-application-type=" + type,
                RunningApplication.EXCLUDE_NETTY)) {
            TestClient client = application.client();
            SharedExecutor pool = application.pool();
            CompletableFuture<Void> closed = application.closeInBackground();
            try {
                waitUntil(() -> output.getOut().contains("keeps serving for shutdownDelay"));

                assertThat(client.get("/actuator/health/readiness").body()).contains("OUT_OF_SERVICE");
                assertThat(client.get("/actuator/health/liveness").body()).contains("UP");
                assertThat(client.isPortOpen()).isTrue();
                assertThat(client.getStatus("/thread")).isEqualTo(200);
            } finally {
                pool.set(Setting.SHUTDOWN_DELAY, Duration.ZERO);
            }
            assertThat(closed).succeedsWithin(TIMEOUT);
        }
    }

    @Test
    void shutdownDelayIsNotPartOfTheShutdownTimeout(CapturedOutput output) {
        try (RunningApplication application = RunningApplication.start(
                "surgepool.shutdown-delay=1500ms", "spring.lifecycle.timeout-per-shutdown-phase=1s")) {
            application.occupyThreads(1, "");
            long startNanos = System.nanoTime();

            assertThat(application.closeInBackground()).succeedsWithin(TIMEOUT);

            // A lower bound, which a slow machine cannot fail.
            assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
                    .isGreaterThanOrEqualTo(Duration.ofMillis(2500));
            assertThat(output.getOut()).containsOnlyOnce("keeps serving for shutdownDelay");
        }
    }

    /** Checkpoint and restore does this. */
    @Test
    void stoppedContextServesAgainAfterItsStart() {
        try (RunningApplication application = RunningApplication.start()) {
            application.context().stop();
            application.context().start();

            assertThat(application.client().get("/thread").body()).contains("-exec-");
            // A binder left on the old pool would have timed no request.
            assertThat(application.client().get("/actuator/prometheus").body())
                    .containsPattern("surgepool_queue_wait_seconds_count\\{.*} [1-9]");
            assertThat(application.pool().settings().get(Setting.DRAIN_TIMEOUT)).isEqualTo(Duration.ofSeconds(30));
        }
    }
}
