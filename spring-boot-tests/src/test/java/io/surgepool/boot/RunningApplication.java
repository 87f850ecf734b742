package io.surgepool.boot;

import static io.surgepool.boot.Waits.waitUntil;

import io.surgepool.spring.TomcatPools;
import io.surgepool.tomcat.SharedExecutor;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.AbstractProtocol;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A {@link TestApplication} that runs in this JVM. */
record RunningApplication(ConfigurableApplicationContext context, TestApplication.TestController controller)
        implements AutoCloseable {

    /** Boot 4 prefers Netty for a reactive application, and Boot 3 does not know the names. */
    static final String EXCLUDE_NETTY = "spring.autoconfigure.exclude="
            + "org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration,"
            + "org.springframework.boot.reactor.netty.autoconfigure.actuate.web.server."
            + "NettyReactiveManagementContextAutoConfiguration";

    static RunningApplication start(String... properties) {
        return start(builder -> builder, properties);
    }

    static RunningApplication start(UnaryOperator<SpringApplicationBuilder> customizer, String... properties) {
        ConfigurableApplicationContext context = customizer
                .apply(new SpringApplicationBuilder(TestApplication.class).registerShutdownHook(false))
                .run(Arrays.stream(properties).map(each -> "--" + each).toArray(String[]::new));
        return new RunningApplication(context, context.getBean(TestApplication.TestController.class));
    }

    TestClient client() {
        return createClient("local.server.port");
    }

    TestClient createClient(String portProperty) {
        return new TestClient(context.getEnvironment().getRequiredProperty(portProperty, Integer.class));
    }

    /** Returns the main connector. Boot 4 moved the types that lead to it. */
    Connector getConnector() {
        return ((Tomcat) new BeanWrapperImpl(context).getPropertyValue("webServer.tomcat")).getConnector();
    }

    AbstractProtocol<?> getProtocol() {
        return (AbstractProtocol<?>) getConnector().getProtocolHandler();
    }

    /** Not on the common pool, whose only thread the HTTP client may need. */
    CompletableFuture<Void> closeInBackground() {
        return CompletableFuture.runAsync(context::close, task -> new Thread(task).start());
    }

    TomcatPools pools() {
        return context.getBean(TomcatPools.class);
    }

    SharedExecutor pool() {
        return pools().main().orElseThrow();
    }

    /** Sends requests that block, and waits until each has a thread. */
    List<CompletableFuture<HttpResponse<String>>> occupyThreads(int threads, String root) {
        waitUntil(() -> pools().all().stream().allMatch(pool -> pool.getSubmittedCount() == 0));
        List<CompletableFuture<HttpResponse<String>>> responses = client().send(threads, root + "/block");
        waitUntil(() -> controller.blockedCount.get() == threads);
        return responses;
    }

    void release() {
        controller.release.countDown();
    }

    @Override
    public void close() {
        release();
        context.close();
    }
}
