package io.surgepool.boot;

import static io.surgepool.boot.Waits.TIMEOUT;
import static io.surgepool.boot.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two instances on default settings behind nginx, each restarted in turn while it runs a long request. */
@Tag("external")
class RollingRestartTest {
    @Test
    void noRequestFails(@TempDir Path directory) throws Exception {
        RunningApplication[] instances = {RunningApplication.start(), RunningApplication.start()};
        List<TestClient> backends = List.of(instances[0].client(), instances[1].client());
        TestClient proxy = new TestClient(findFreePort());
        Process nginx = startNginx(directory, proxy, backends);
        try {
            waitUntil(() -> !nginx.isAlive() || proxy.isPortOpen());
            assertThat(nginx.isAlive())
                    .as(Files.readString(directory.resolve("nginx.log")))
                    .isTrue();
            for (int index = 0; index < instances.length; index++) {
                TestClient backend = backends.get(index);
                assertRequestsSucceed(proxy);
                CompletableFuture<HttpResponse<String>> longRequest =
                        instances[index].occupyThreads(1, "").getFirst();

                CompletableFuture<Void> closed = instances[index].closeInBackground();
                assertRequestsSucceed(proxy);
                waitUntil(() -> !backend.isPortOpen());
                assertRequestsSucceed(proxy);
                assertThat(closed).isNotDone();

                instances[index].release();
                assertRequestsSucceed(proxy);
                assertThat(longRequest.join().statusCode()).isEqualTo(200);
                assertThat(closed).succeedsWithin(TIMEOUT);
                instances[index] = RunningApplication.start(
                        TomcatCustomizers.customizeConnector(connector -> connector.setPort(backend.port())));
            }
            assertRequestsSucceed(proxy);
            assertThat(Files.readString(directory.resolve("nginx.log"))).contains("Connection refused");
        } finally {
            nginx.destroy();
            nginx.onExit().join();
            List.of(instances).forEach(RunningApplication::close);
        }
    }

    private static void assertRequestsSucceed(TestClient proxy) {
        assertThat(IntStream.range(0, 20).map(_ -> proxy.getStatus("/thread"))).containsOnly(200);
    }

    private static int findFreePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    // max_fails=0, or nginx would avoid the first instance for 10 s after its restart, while the second is down.
    private static Process startNginx(Path directory, TestClient proxy, List<TestClient> backends) throws IOException {
        Path config = Files.writeString(directory.resolve("nginx.conf"), """
                daemon off;
                master_process off;
                pid nginx.pid;
                error_log stderr;
                events {}
                http {
                  access_log off;
                  client_body_temp_path temp; proxy_temp_path temp;
                  fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
                  upstream instances { server 127.0.0.1:%d max_fails=0; server 127.0.0.1:%d max_fails=0; }
                  server { listen 127.0.0.1:%d; location / { proxy_pass http://instances; } }
                }
                """.formatted(
                        backends.get(0).port(), backends.get(1).port(), proxy.port()));
        return new ProcessBuilder("nginx", "-e", "stderr", "-p", directory.toString(), "-c", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("nginx.log").toFile())
                .start();
    }
}
