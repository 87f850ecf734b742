package io.surgepool.it.overload;

import static io.surgepool.it.overload.TestClients.countThreads;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.withListener;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import org.apache.catalina.LifecycleException;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server.xml whose overload settings could not work stops the start, says why, and leaves no thread behind. */
class StartValidationTest {
    private static final String LISTENER_LINE = "<Listener className=\"io.surgepool.tomcat.SurgeListener\"/>";
    private static final String WEB =
            ServerXml.pool("name='web' namePrefix='refused-' maxThreads='4' minSpareThreads='1'");

    private static void assertStartFails(String serverXml, String... message) {
        assertThatThrownBy(() -> TestServer.start(serverXml).close())
                .isInstanceOf(LifecycleException.class)
                .satisfies(
                        failure -> assertThat(Throwables.getStackTrace(failure)).contains(message));
        waitUntil(() -> countThreads("refused-") == 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxQueueWait='1s'", "neverShed='/health'", "drainTimeout='5s'"})
    void settingThatNeedsListenerFails(String setting) {
        assertStartFails(
                ServerXml.of(ServerXml.pool("name='web' " + setting)), setting.split("=", 2)[0], LISTENER_LINE);
    }

    @Test
    void partitionWithoutListenerFails() {
        assertStartFails(ServerXml.of(WEB, partition("name='admin' pool='web'")), "\"admin\"", LISTENER_LINE);
    }

    @Test
    void partitionOfUnknownPoolFails() {
        assertStartFails(withListener(WEB, partition("name='admin' pool='wbe'")), "pool=\"wbe\"", "[web]");
    }

    @Test
    void reservesAboveMaxThreadsFail() {
        assertStartFails(
                withListener(
                        WEB,
                        partition("name='a' pool='web' reservedThreads='2'"),
                        partition("name='b' pool='web' reservedThreads='3'")),
                "reservedThreads add up to 5",
                "maxThreads=\"4\"");
    }
}
