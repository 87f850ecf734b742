package io.surgepool.it.executor;

import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;
import static io.surgepool.it.support.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.type;

import io.surgepool.config.Setting;
import io.surgepool.internal.bridge.ExecutorControl;
import io.surgepool.internal.bridge.RequestSource;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.monitor.RequestStatistics;
import io.surgepool.tomcat.ManagedExecutor;
import io.surgepool.tomcat.SharedExecutor;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.AttributeNotFoundException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The MBean has the stock executor's attributes, and Surgepool's statistics and settings. */
class JmxTest {
    private static final String STOCK = "Catalina:type=Executor,name=stock";
    private static final String ADMIN = "Catalina:type=Executor,name=admin";

    @Test
    void stockAttributesHaveStockValues() throws Exception {
        String sizes = " minSpareThreads='3' maxThreads='7' maxQueueSize='11'";
        try (var server =
                TestServer.start(ServerXml.of("<Executor name='stock'" + sizes + "/>", pool("name='web'" + sizes)))) {
            Map<String, MBeanAttributeInfo> actual = Jmx.attributes(Jmx.WEB);
            Map<String, MBeanAttributeInfo> stock = Jmx.attributes(STOCK);
            assertThat(stock).hasSizeGreaterThan(15);
            assertThat(actual.keySet()).containsAll(stock.keySet());
            assertThat(server.executor("web", SharedExecutor.class).getObjectName())
                    .hasToString(Jmx.WEB);

            for (MBeanAttributeInfo info : stock.values()) {
                String name = info.getName();
                if (!Set.of("name", "modelerType").contains(name)) {
                    waitUntilAsserted(
                            () -> assertThat(Jmx.read(Jmx.WEB, name)).as(name).isEqualTo(Jmx.read(STOCK, name)));
                    assertThat(actual.get(name).isWritable()).as(name).isEqualTo(info.isWritable());
                }
            }
        }
    }

    @Test
    void attributesAreDescribedAndReadableWhenStopped() throws Exception {
        try (var server = TestServer.start(createServerXml())) {
            server.stop();
            for (String bean : List.of(Jmx.WEB, ADMIN)) {
                MBeanInfo info = Jmx.SERVER.getMBeanInfo(new ObjectName(bean));
                assertThat(info.getOperations())
                        .allMatch(operation -> operation.getDescription().contains(" "));
                for (MBeanAttributeInfo attribute : info.getAttributes()) {
                    assertThat(attribute.getDescription()).contains(" ");
                    assertThat(Jmx.read(bean, attribute.getName())).isNotNull();
                }
            }
        }
        assertThat(Jmx.SERVER.queryNames(new ObjectName("Catalina:type=Executor,*"), null))
                .isEmpty();
    }

    @Test
    void everyLiveSettingIsWritable() throws Exception {
        Map<String, Object> changes = Map.ofEntries(
                Map.entry("maxThreads", 12),
                Map.entry("minSpareThreads", 3),
                Map.entry("maxIdleTime", 5000),
                Map.entry("maxQueueSize", 40),
                Map.entry("maxQueueWait", 250L),
                Map.entry("neverShed", "/health,/probe/*"),
                Map.entry("dropAbandonedRequests", "all"),
                Map.entry("routeIsolation", false),
                Map.entry("adaptiveLimit", false),
                Map.entry("routeLimits", "/quote/*=4,/legacy=5"),
                Map.entry("routePriorities", "/checkout/*=high"),
                Map.entry("shutdownDelay", 1L),
                Map.entry("reservedThreads", 2),
                Map.entry("drainTimeout", 3000L),
                Map.entry("stuckThreshold", -1L),
                Map.entry("threadRenewalDelay", 20L),
                Map.entry("namePrefix", "new-"),
                Map.entry("daemon", false),
                Map.entry("threadPriority", 4));
        try (var server = TestServer.start(createServerXml())) {
            for (Setting<?> setting : Setting.all()) {
                String name = setting.name();
                boolean poolSetting = setting.appliesTo(Setting.Scope.POOL);
                String bean = poolSetting ? Jmx.WEB : ADMIN;
                assertThat(Jmx.attributes(bean).get(name).isWritable()).isEqualTo(setting.isLive());
                if (setting.isLive()) {
                    Jmx.write(bean, name, changes.get(name));

                    assertThat(Jmx.read(bean, name)).isEqualTo(changes.get(name));
                    var running = server.executor(poolSetting ? "web" : "admin", ManagedExecutor.class)
                            .surgeExecutor();
                    assertThat(running.orElseThrow().settings().get(setting)).isNotEqualTo(setting.defaultValue());
                }
            }
            assertThatThrownBy(() -> Jmx.write(Jmx.WEB, "poolSize", 1)).isInstanceOf(AttributeNotFoundException.class);
        }
    }

    private static String createServerXml() {
        return ServerXml.withListener(pool("name='web' maxThreads='8'"), partition("name='admin' pool='web'"));
    }

    @Test
    void attributesReflectTraffic() throws Exception {
        String xml = ServerXml.withListener(
                pool("name='web' maxThreads='2' stuckThreshold='10ms'"), connector("executor='web'"));
        try (var server = TestServer.start(xml);
                var servlet = new BlockingServlet()) {
            server.deployServlet("", servlet);
            var responses = BlockingServlet.send(5, server, 0);
            servlet.waitUntilBlocked(2);

            waitUntilAsserted(() -> assertThat(readNumber("queueSize")).isEqualTo(3));
            waitUntilAsserted(() -> assertThat(readNumber("stuckCount")).isEqualTo(2));
            waitUntilAsserted(() -> assertThat(readNumber("oldestQueuedMillis")).isGreaterThan(200));
            assertThat(readNumber("activeCount")).isEqualTo(2);
            assertThat(readNumber("submittedCount")).isEqualTo(5);
            ObjectName endpoint = Jmx.SERVER
                    .queryNames(new ObjectName("Catalina:type=ThreadPool,name=*"), null)
                    .iterator()
                    .next();
            assertThat(Jmx.SERVER.getAttribute(endpoint, "currentThreadsBusy")).isEqualTo(2);
            assertThat(Jmx.SERVER.getAttribute(endpoint, "currentThreadCount")).isEqualTo(2);
            assertThat(Jmx.SERVER.invoke(new ObjectName(Jmx.WEB), "threadReport", null, null))
                    .asString()
                    .contains("2 threads");

            servlet.release();
            responses.forEach(CompletableFuture::join);
            waitUntilAsserted(() -> assertThat(readNumber("submittedCount")).isZero());
            assertThat(readNumber("completedTaskCount")).isGreaterThanOrEqualTo(5);
            assertThat(readNumber("queueWaitMaxMillis")).isGreaterThanOrEqualTo(190);
            assertThat(readNumber("queueWaitP99Millis")).isGreaterThanOrEqualTo(190);
            assertThat(readNumber("queueWaitP50Millis")).isLessThanOrEqualTo(readNumber("queueWaitP99Millis"));
        }
    }

    @Test
    void shedRequestsAreCounted() throws Exception {
        String xml = ServerXml.withListener(pool("name='web' maxThreads='1'"), connector("executor='web'"));
        try (var server = TestServer.start(xml);
                var servlet = new BlockingServlet()) {
            server.deployServlet("", servlet);
            var held = BlockingServlet.send(1, server, 0);
            servlet.waitUntilBlocked(1);
            Jmx.configure(Jmx.WEB, "maxQueueWait=20ms, neverShed=/a,/b");

            assertThat(Http.get(server.uri("/")).statusCode()).isEqualTo(503);

            assertThat(readNumber("shedCount")).isPositive();
            assertThat(Jmx.read(Jmx.WEB, "neverShed")).isEqualTo("/a,/b");
            servlet.release();
            assertThat(held.get(0).join().statusCode()).isEqualTo(200);
        }
    }

    @Test
    void routeTableShowsTheHungRoute() throws Exception {
        String xml = ServerXml.withListener(
                pool("name='web' maxThreads='8' routeLimits='/shop/*=2' maxQueueSize='1'"),
                connector("executor='web'"));
        try (var server = TestServer.start(xml);
                var servlet = new BlockingServlet()) {
            server.deployServlet("/shop", servlet);
            for (int i = 0; i < 4; i++) {
                var _ = Http.getAsync(server.uri("/shop/block"));
            }

            waitUntilAsserted(() -> assertThat(((TabularData) Jmx.read(Jmx.WEB, "routes")).values())
                    .singleElement(type(CompositeData.class))
                    .satisfies(route -> {
                        assertThat(route.getAll(
                                        new String[] {"context", "method", "running", "waiting", "limit", "limitSource"
                                        }))
                                .containsExactly("/shop", "GET", 2, 1, 2, "configured");
                        assertThat((Long) route.get("oldestRunningMillis")).isPositive();
                        assertThat(((CompositeData) route.get("rejected")).get("queue-full"))
                                .isEqualTo(1L);
                    }));
            assertThat(((CompositeData) Jmx.read(Jmx.WEB, "rejectedRequests")).get("queue-full"))
                    .isEqualTo(1L);
            assertThat(readNumber("runningRequestCount")).isEqualTo(2);
            assertThat(readNumber("waitingRequestCount")).isEqualTo(1);
            waitUntilAsserted(
                    () -> assertThat(readNumber("oldestRunningMillis")).isPositive());
        }
    }

    @Test
    void readingAllAttributesTakesOneSnapshot() throws Exception {
        try (var server = TestServer.start(ServerXml.of(pool("name='web'")))) {
            Thread reader = Thread.currentThread();
            AtomicInteger sourceReadCount = new AtomicInteger();
            InvocationHandler countingSource = (_, method, _) -> switch (method.getName()) {
                case "getStatistics" -> {
                    sourceReadCount.addAndGet(Thread.currentThread() == reader ? 1 : 0);
                    yield RequestStatistics.NONE;
                }
                default -> Array.get(Array.newInstance(method.getReturnType(), 1), 0);
            };
            ExecutorControl.of(server.executor("web", SharedExecutor.class)
                            .surgeExecutor()
                            .orElseThrow())
                    .setRequestSource((RequestSource) Proxy.newProxyInstance(
                            RequestSource.class.getClassLoader(),
                            new Class<?>[] {RequestSource.class},
                            countingSource));
            String[] names = Jmx.attributes(Jmx.WEB).keySet().toArray(String[]::new);
            Jmx.read(Jmx.WEB, "routes");
            int readsPerSnapshot = sourceReadCount.getAndSet(0);

            assertThat(Jmx.SERVER.getAttributes(new ObjectName(Jmx.WEB), names)).hasSameSizeAs(names);
            assertThat(sourceReadCount.get()).isPositive().isEqualTo(readsPerSnapshot);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "routeLimits=\"/quote/*=40, /legacy-app/*=50\" maxThreads=60",
                "maxThreads = 60; routeLimits = '/quote/*=40, /legacy-app/*=50'",
                "routeLimits=/quote/* = 40, /legacy-app/*=50, maxThreads=60",
                " \"maxThreads=60 routeLimits=/quote/*=40,/legacy-app/*=50\" "
            })
    void configureAcceptsValuesWithEqualsSignsAndCommas(String argument) throws Exception {
        try (var _ = TestServer.start(createServerXml())) {
            Jmx.configure(Jmx.WEB, argument);

            assertThat(Jmx.read(Jmx.WEB, "routeLimits")).isEqualTo("/quote/*=40,/legacy-app/*=50");
            assertThat(Jmx.read(Jmx.WEB, "maxThreads")).isEqualTo(60);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "routeLimits=\"/quote/*=4, maxThreads=60\" | routeLimits",
                "maxThreads=60 routeLimits=\"/quote/*=4 | unclosed quote",
                "maxThreads=60 routeLimits=/quote/*=many | routeLimits",
                "maxThreads | name=value"
            })
    void configureRejectsInvalidInputAndChangesNothing(String argument, String expectedMessage) throws Exception {
        try (var _ = TestServer.start(createServerXml())) {
            assertThatThrownBy(() -> Jmx.configure(Jmx.WEB, argument)).hasMessageContaining(expectedMessage);

            assertThat(Jmx.read(Jmx.WEB, "maxThreads")).isEqualTo(8);
        }
    }

    private static long readNumber(String attribute) throws JMException {
        return ((Number) Jmx.read(Jmx.WEB, attribute)).longValue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,type=Other", "a:b", "*", "why?", "say \"hi\"", "back\\slash", "two words", "größe"})
    void nameWithSpecialCharactersStaysOneKeyValue(String name) throws Exception {
        var anyExecutor = new ObjectName("Catalina:type=Executor,*");
        try (var server =
                TestServer.start(ServerXml.of(pool("name='" + name + "'"), connector("executor='" + name + "'")))) {
            server.deployServlet("", new ThreadServlet());
            assertThat(Http.get(server.uri("/")).body()).startsWith("tomcat-exec-");

            assertThat(Jmx.SERVER.queryNames(anyExecutor, null)).singleElement().satisfies(bean -> {
                assertThat(bean.getKeyPropertyList()).containsOnlyKeys("type", "name");
                assertThat(bean.getKeyProperty("name")).isIn(name, ObjectName.quote(name));
                assertThat(Jmx.SERVER.getAttribute(bean, "name")).isEqualTo(name);
            });
        }
        assertThat(Jmx.SERVER.queryNames(anyExecutor, null)).isEmpty();
    }
}
