package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.NIO;
import static io.surgepool.it.support.ServerXml.NIO2;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.tomcat.SharedExecutor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code virtualThreads="true"} in server.xml. */
class VirtualThreadsTest {
    private static final String POOL = pool("name='web' namePrefix='web-' virtualThreads='true' maxThreads='3'");

    @ParameterizedTest
    @ValueSource(strings = {NIO, NIO2})
    void requestsRunOnVirtualThreadsUpToTheCap(String protocol) throws Exception {
        try (var server = TestServer.start(ServerXml.of(POOL, connector("executor='web' " + protocol)));
                var servlet = new BlockingServlet()) {
            server.deployServlet("", servlet);
            SharedExecutor web = server.executor("web", SharedExecutor.class);
            var responses = BlockingServlet.send(8, server, 0);

            servlet.waitUntilBlocked(3);
            // NIO2 accepts connections on the pool as well, so it may not have seen all the others yet.
            waitUntilAsserted(
                    () -> assertThat(web.getQueueSize()).isGreaterThanOrEqualTo(protocol.equals(NIO) ? 5 : 1));
            assertThat(web.getActiveCount()).isEqualTo(3);

            servlet.release();
            assertThat(responses)
                    .allSatisfy(response -> assertThat(response.join().body()).startsWith("web-"));
            assertThat(servlet.waitUntilBlocked(8)).doesNotHaveDuplicates().allMatch(Thread::isVirtual);
        }
    }
}
