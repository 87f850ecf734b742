package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.SURGE_LISTENER;
import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.ServerXml.server;
import static io.surgepool.it.support.ServerXml.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code catalina.sh configtest} on the real distribution agrees with the start. */
class ConfigTestCommandTest {
    static Stream<Arguments> listInvalidConfigurations() {
        String web = pool("name='web'");
        return Stream.of(
                Arguments.of("nearest known name is maxThreads", ServerXml.of(pool("name='web' maxThread='50'"))),
                Arguments.of(
                        "unresolved placeholder", ServerXml.withListener(pool("name='web' maxThreads='${no.such}'"))),
                Arguments.of("needs this line", ServerXml.of(pool("name='web' maxQueueWait='1s'"))),
                Arguments.of("used twice", ServerXml.of(web, web)),
                Arguments.of(
                        "is not a SharedExecutor", ServerXml.withListener(web, partition("name='jobs' pool='wbe'"))),
                Arguments.of(
                        "reservedThreads",
                        ServerXml.withListener(
                                web, partition("name='jobs' pool='web' maxThreads='500' reservedThreads='500'"))),
                Arguments.of("directly under <Server>", ServerXml.of(SURGE_LISTENER, web)),
                Arguments.of(
                        "directly under <Server>",
                        ServerXml.of(web).replace("autoDeploy='false'/>", ">" + SURGE_LISTENER + "</Host>")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listInvalidConfigurations")
    void failsWhenTheStartFails(String expectedMessage, String xml) throws Exception {
        try (var tomcat = Distribution.runConfigTest(xml)) {
            assertThat(tomcat.awaitExit()).isEqualTo(1);
            assertThat(tomcat.log()).contains(expectedMessage);
        }
        assertThatThrownBy(() -> TestServer.start(xml).close()).hasStackTraceContaining(expectedMessage);
    }

    static Stream<String> listValidConfigurations() {
        return Stream.of(
                ServerXml.of(
                        pool("name='web' maxQueueSize='Integer.MAX_VALUE' maxHttpHeaderSize='8192' daemon='false'"),
                        connector("executor='web'")),
                server(
                        service(
                                "Catalina",
                                partition("name='jobs' pool='web'"),
                                pool("name='web' maxQueueWait='1s' shutdownDelay='1h'")),
                        SURGE_LISTENER));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("listValidConfigurations")
    void passesWhenTheStartSucceeds(String xml) throws Exception {
        try (var tomcat = Distribution.runConfigTest(xml)) {
            assertThat(tomcat.awaitExit()).isZero();
            assertThat(tomcat.log()).doesNotContain("SEVERE");
        }
        try (var tomcat = Distribution.start(xml)) {
            assertThat(tomcat.log()).doesNotContain("SEVERE");
        }
    }
}
