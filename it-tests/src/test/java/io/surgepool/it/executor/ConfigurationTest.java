package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.tomcat.SharedExecutor;
import java.util.List;
import java.util.stream.Stream;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardThreadExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An attribute is either parsed, or fails startup with a message that names the allowed values. */
class ConfigurationTest {
    @Test
    void theDefaultsAreThoseOfTheStockExecutor() throws Exception {
        try (var server = TestServer.start(ServerXml.of(pool("name='web'")))) {
            assertThat(readStockAttributes(server.executor("web", SharedExecutor.class)))
                    .isEqualTo(readStockAttributes(new StandardThreadExecutor()));
        }
    }

    private static List<Object> readStockAttributes(StandardThreadExecutor executor) {
        return List.of(
                executor.getMaxThreads(),
                executor.getMinSpareThreads(),
                executor.getMaxIdleTime(),
                executor.getMaxQueueSize(),
                executor.getThreadRenewalDelay(),
                executor.getNamePrefix(),
                executor.isDaemon(),
                executor.getThreadPriority());
    }

    @Test
    void threadsAreCreatedAsConfigured() throws Exception {
        String xml = ServerXml.of(pool("name='web' namePrefix='made-' daemon='false' threadPriority='3'"));
        try (var server = TestServer.start(xml)) {
            Thread worker = server.executor("web", SharedExecutor.class)
                    .submit(Thread::currentThread)
                    .get();

            assertThat(worker.getName()).matches("made-\\d+");
            assertThat(worker.isDaemon()).isFalse();
            assertThat(worker.getPriority()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    maxThreads=' 30 '                | maxThreads         | 30
                    MAXTHREADS='30'                  | maxThreads         | 30
                    MaxThreads='30'                  | maxThreads         | 30
                    minsparethreads='3'              | minSpareThreads    | 3
                    maxThreads='${no.such.name:-12}' | maxThreads         | 12
                    daemon=' TRUE '                  | daemon             | true
                    Daemon='False'                   | daemon             | false
                    maxIdleTime='500ms'              | maxIdleTime        | 500
                    maxIdleTime='45s'                | maxIdleTime        | 45000
                    maxIdleTime=' 2 M '              | maxIdleTime        | 120000
                    maxIdleTime='750'                | maxIdleTime        | 750
                    threadRenewalDelay='2s'          | threadRenewalDelay | 2000
                    threadRenewalDelay='off'         | threadRenewalDelay | -1
                    threadRenewalDelay='99999999999' | threadRenewalDelay | 2147483647
            maxQueueSize='Integer.MAX_VALUE' | maxQueueSize       | 2147483647
            maxQueueSize='0'                 | maxQueueSize       | 0
                    maxQueueSize='-1'                | maxQueueSize       | 2147483647
                    namePrefix=' shop- '             | namePrefix         | shop-
                    """)
    void valueIsParsed(String input, String attribute, String expected) throws Exception {
        try (var server = TestServer.start(ServerXml.of(pool("name='web' " + input)))) {
            assertThat(Jmx.read(Jmx.WEB, attribute)).hasToString(expected);
            assertThat(server.log().lines()).noneMatch(line -> line.startsWith("WARNING"));
        }
    }

    @Test
    void smallMaximumAndPaddedNameAreAccepted() throws Exception {
        try (var server =
                TestServer.start(ServerXml.of(pool("NAME=' web ' maxThreads='9'"), connector("executor='web'")))) {
            server.deployServlet("", new ThreadServlet());

            assertThat(Http.get(server.uri("/")).body()).startsWith("tomcat-exec-");
            assertThat(Jmx.read(Jmx.WEB, "corePoolSize")).isEqualTo(9);
            assertThat(Jmx.read(Jmx.WEB, "poolSize")).isEqualTo(9);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    ``                              | 0
                    prestartminSpareThreads='true'  | 0
                    prestartminSpareThreads='false' | 1
                    maxSpareThreads='75'            | 1
                    maxHttpHeaderSize='8192'        | 1
            URIEncoding='UTF-8'             | 1
            maxConnections='500'            | 1
            socket.txBufSize='1024'         | 1
            useVirtualThreads='true'        | 1
            acceptCount='100'               | 1
                    """)
    void copiedAttributesAreAcceptedAndSpareThreadsAlwaysStart(String input, int lines) throws Exception {
        try (var server = TestServer.start(ServerXml.of(pool("name='web' " + input)))) {
            assertThat(server.executor("web", SharedExecutor.class).getPoolSize())
                    .isEqualTo(25);
            assertThat(server.log().findLines("has no effect"))
                    .hasSize(lines)
                    .allMatch(line -> line.contains(input.replace('\'', '"')));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    maxThreads='many'        | an integer, 1 or more
                    maxThreads='0'           | an integer, 1 or more
                    maxThreads=''            | an integer, 1 or more
                    maxThreads='99999999999' | an integer, 1 or more
                    maxThreads='${no.such}'  | unresolved placeholder
                    namePrefix='${no.such}'  | unresolved placeholder
                    minSpareThreads='-1'     | from 0 to
                    maxIdleTime='soon'       | 500ms, 45s or 2m
                    maxIdleTime='-5'         | 500ms, 45s or 2m
                    maxQueueSize='-2'        | -1 or unbounded
                    threadPriority='11'      | from 1 to 10
                    daemon='yes'             | true or false
                    virtualThreads='1'       | true or false
                    reservedThreads='2'      | does not apply to a pool
                    pool='other'             | io.surgepool.tomcat.Partition
                    """)
    void invalidValueFailsStartup(String input, String expectedHint) {
        assertStartFails(
                ServerXml.of(pool(input + " name='web'")), "Executor \"web\"", input.replace('\'', '"'), expectedHint);
    }

    @ParameterizedTest
    @CsvSource({"maxThread, maxThreads", "minSpareThread, minSpareThreads", "max-idle-time, maxIdleTime", "nmae, name"})
    void unknownNameFailsStartupAndSuggestsTheNearest(String input, String nearest) {
        assertStartFails(ServerXml.of(pool(input + "='17'")), input, "\"17\"", "nearest known name is " + nearest);
    }

    @Test
    void aMisspeltPoolAttributeOfAPartitionIsRecognised() {
        assertStartFails(
                ServerXml.withListener(pool("name='web'"), partition("name='admin' pol='web'")),
                "nearest known name is pool");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "${no.such}"})
    void invalidPoolNameFailsStartup(String name) {
        assertStartFails(ServerXml.of(pool("name='" + name + "'")), "name=\"" + name + "\" is not allowed");
    }

    @ParameterizedTest
    @CsvSource({
        "dropAbandonedRequests, safe, none",
        "routeIsolation, true, false",
        "adaptiveLimit, true, false",
        "routeLimits, /a/*=2, ''",
        "routePriorities, /a/*=high, ''",
        "shutdownDelay, 5s, 0"
    })
    void settingWithAnEffectNeedsTheListener(String name, String enabled, String disabled) throws Exception {
        assertStartFails(ServerXml.of(pool(name + "='" + enabled + "'")), name + "=\"" + enabled, "SurgeListener");

        try (var server = TestServer.start(ServerXml.of(pool(name + "='" + disabled + "'")))) {
            assertThat(server.server().getState().isAvailable()).isTrue();
        }
    }

    @Test
    void allErrorsOfAnElementAreReportedTogether() {
        assertStartFails(
                ServerXml.of(pool("name='web' maxThreads='0' daemon='maybe'")), "maxThreads=\"0\"", "daemon=\"maybe\"");
    }

    @Test
    void duplicateNameFailsStartup() {
        String stock = "<Executor name='web' minSpareThreads='1'/>";
        String surgepool = pool("name='web'");

        assertStartFails(ServerXml.of(surgepool, surgepool), "name=\"web\" is used twice");
        assertStartFails(ServerXml.of(stock, surgepool), "name=\"web\" is used twice");
        assertStartFails(ServerXml.of(surgepool, stock), "name=\"web\" is used twice");
        assertStartFails(
                ServerXml.withListener(surgepool, partition("name='web' pool='web'")), "name=\"web\" is used twice");
    }

    private static void assertStartFails(String xml, String... parts) {
        assertThatThrownBy(() -> TestServer.start(xml).close())
                .isInstanceOf(LifecycleException.class)
                .satisfies(failure -> assertThat(Stream.iterate(failure, cause -> cause != null, Throwable::getCause))
                        .anySatisfy(cause -> assertThat(cause).hasMessageContainingAll(parts)));
    }
}
