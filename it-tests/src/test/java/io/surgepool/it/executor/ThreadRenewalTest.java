package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.LEAK_LISTENER;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.ServerXml.service;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.Wars;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.junit.jupiter.api.Test;

/** Threads that hold a stopped application's thread-locals are replaced, one per threadRenewalDelay and with no exception. */
class ThreadRenewalTest {
    private static final String WORKERS = "renew-\\d+";

    @Test
    void threadsAreReplacedOneByOneAndTheClassLoaderIsCollected() throws Exception {
        List<Throwable> uncaught = new CopyOnWriteArrayList<>();
        try (var server = start("100ms")) {
            WeakReference<ClassLoader> loader = leakIntoEveryThread(server);
            List<Thread> old = LiveThreads.findByName(WORKERS);
            assertThat(old).hasSize(4);
            old.forEach(thread -> thread.setUncaughtExceptionHandler((_, failure) -> uncaught.add(failure)));

            long stopTimeNanos = System.nanoTime();
            server.undeploy("/leaky");

            // A thread exit can only be observed late, so a slow machine cannot fail these lower bounds.
            for (int intervalCount = 0; intervalCount < 4; intervalCount++) {
                int remainingCount = 3 - intervalCount;
                waitUntilAsserted(() ->
                        assertThat(old.stream().filter(Thread::isAlive)).hasSizeLessThanOrEqualTo(remainingCount));
                assertThat(Duration.ofNanos(System.nanoTime() - stopTimeNanos))
                        .isGreaterThanOrEqualTo(Duration.ofMillis(100L * intervalCount));
            }
            waitUntilAsserted(() -> assertThat(LiveThreads.findByName(WORKERS)).hasSize(4));
            waitUntilAsserted(() -> assertThat(isCollected(loader)).isTrue());
            assertThat(uncaught).isEmpty();
        }
    }

    @Test
    void disabledRenewalRetainsThreadsAndClassLoader() throws Exception {
        try (var server = start("-1")) {
            WeakReference<ClassLoader> loader = leakIntoEveryThread(server);
            List<Thread> old = LiveThreads.findByName(WORKERS);

            server.undeploy("/leaky");
            // A thread that is due for renewal would end after its next task.
            server.deployServlet("", new LeakingServlet());
            occupyEveryThread(server.uri("/"));
            occupyEveryThread(server.uri("/"));

            assertThat(LiveThreads.findByName(WORKERS)).hasSize(4).containsExactlyInAnyOrderElementsOf(old);
            assertThat(isCollected(loader)).isFalse();
        }
    }

    private static TestServer start(String delay) throws Exception {
        waitUntilAsserted(() -> assertThat(LiveThreads.findByName(WORKERS)).isEmpty());
        // Tomcat announces the stop once for each connector.
        return TestServer.start(ServerXml.server(
                LEAK_LISTENER,
                service(
                        "Catalina",
                        pool("name='web' namePrefix='renew-' maxThreads='4' threadRenewalDelay='" + delay + "'"),
                        connector("executor='web'"),
                        connector("executor='web'"))));
    }

    private static WeakReference<ClassLoader> leakIntoEveryThread(TestServer server) throws IOException {
        Context application = server.deploy(Wars.of("leaky.war", LeakingServlet.class));
        occupyEveryThread(server.uri("/leaky/leak"));
        return new WeakReference<>(application.getLoader().getClassLoader());
    }

    private static void occupyEveryThread(URI uri) {
        var responses = Stream.generate(() -> Http.getAsync(uri)).limit(4).toList();
        assertThat(responses)
                .allSatisfy(response -> assertThat(response.join().statusCode()).isEqualTo(200));
    }

    private static boolean isCollected(WeakReference<ClassLoader> loader) {
        System.gc();
        return loader.refersTo(null);
    }
}
