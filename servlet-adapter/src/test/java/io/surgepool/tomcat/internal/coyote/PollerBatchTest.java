package io.surgepool.tomcat.internal.coyote;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Steps a real connector's poller from task to task. Each runs on the poller, so that its socket is polled again. */
class PollerBatchTest {
    private record Submission(Runnable task, boolean isLast) {}

    private final Tomcat tomcat = new Tomcat();
    private final BlockingQueue<Submission> submissions = new LinkedBlockingQueue<>();
    private final Semaphore steps = new Semaphore(0);
    private final List<Socket> clients = new ArrayList<>();

    @BeforeEach
    void start(@TempDir Path base) throws Exception {
        tomcat.setBaseDir(base.toString());
        tomcat.setPort(0);
        tomcat.getConnector()
                .setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        tomcat.getConnector().getProtocolHandler().setExecutor(task -> {
            submissions.add(new Submission(task, PollerBatch.isLastTask(task)));
            steps.acquireUninterruptibly();
            task.run();
        });
        tomcat.start();
    }

    @AfterEach
    void stop() throws Exception {
        steps.release(1_000);
        for (Socket client : clients) {
            client.close();
        }
        tomcat.stop();
        tomcat.destroy();
    }

    @Test
    void onlyTheLastSocketOfAPollEndsTheBatch() throws Exception {
        for (int i = 0; i < 4; i++) {
            sendAByte(connect());
            assertThat(takeSubmission().isLast()).isTrue();
            if (i < 3) {
                steps.release();
            }
        }

        for (Socket client : clients.subList(0, 3)) {
            sendAByte(client);
        }

        List<Boolean> results = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            steps.release();
            results.add(takeSubmission().isLast());
        }
        assertThat(results).containsExactly(false, false, true);
    }

    @Test
    void anotherThreadNeverEndsABatch() throws Exception {
        sendAByte(connect());
        Submission submission = takeSubmission();

        assertThat(submission.isLast()).isTrue();
        assertThat(PollerBatch.isLastTask(submission.task())).isFalse();
    }

    @Test
    void timeoutEndsNoBatch() throws Exception {
        tomcat.getConnector().setProperty("connectionTimeout", "1");
        connect();

        assertThat(takeSubmission().isLast()).isFalse();
    }

    private Socket connect() throws IOException {
        Socket client = new Socket(
                InetAddress.getLoopbackAddress(), tomcat.getConnector().getLocalPort());
        clients.add(client);
        client.setTcpNoDelay(true);
        return client;
    }

    // Tomcat takes it for the start of a request line, and waits for the rest.
    private static void sendAByte(Socket client) throws IOException {
        client.getOutputStream().write("G".getBytes(US_ASCII));
    }

    private Submission takeSubmission() throws InterruptedException {
        Submission submission = submissions.poll(30, SECONDS);
        assertThat(submission).isNotNull();
        return submission;
    }
}
