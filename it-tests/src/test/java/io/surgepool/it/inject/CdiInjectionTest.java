package io.surgepool.it.inject;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.Wars;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.inject.Provider;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import javax.naming.InitialContext;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Runs inside a WAR that holds Weld and none of Surgepool's classes. */
@ArquillianTest
@ServerConfig("server.xml")
class CdiInjectionTest {
    @Inject
    @Named("web")
    ExecutorService web;

    @Inject
    @Named
    Executor jobs;

    @Inject
    @Named("web")
    Provider<ExecutorService> webProvider;

    @Inject
    @Named("mail")
    ExecutorService beanNamedLikeAPool;

    @Inject
    @Named("own")
    ExecutorService own;

    @Inject
    @Named("jobs")
    String otherType;

    @Inject
    StartupBean startupBean;

    @ApplicationScoped
    public static class StartupBean {
        private volatile String startupThreadName = "";

        void start(@Observes @Initialized(ApplicationScoped.class) Object event, @Named("jobs") ExecutorService jobs)
                throws Exception {
            startupThreadName = getWorkerName(jobs);
        }

        String startupThreadName() {
            return startupThreadName;
        }

        @Produces
        @Named
        static ExecutorService mail() {
            return ForkJoinPool.commonPool();
        }

        @Produces
        @Named("own")
        static ExecutorService own() {
            return ForkJoinPool.commonPool();
        }

        @Produces
        @Named("jobs")
        static String jobs() {
            return "no executor";
        }
    }

    @Deployment
    static WebArchive war() {
        var context = "<Context><Environment name='motto' type='java.lang.String' value='hello'/></Context>";
        return Wars.withCdi(Wars.of("shop.war")).addAsManifestResource(new StringAsset(context), "context.xml");
    }

    private static String getWorkerName(ExecutorService executor) throws Exception {
        return executor.submit(() -> Thread.currentThread().getName()).get(60, SECONDS);
    }

    @Test
    void nameResolvesToPoolOrPartition() throws Exception {
        assertTrue(getWorkerName(web).startsWith("web-"));
        assertEquals("Executor \"jobs\"", jobs.toString());
        assertSame(web, webProvider.get());
    }

    @Test
    void tasksRunWhileTheApplicationStarts() {
        assertTrue(startupBean.startupThreadName().startsWith("web-"), startupBean.startupThreadName());
    }

    @Test
    void applicationBeansTakePrecedence() {
        assertSame(ForkJoinPool.commonPool(), own);
        assertSame(ForkJoinPool.commonPool(), beanNamedLikeAPool);
        assertEquals("no executor", otherType);
    }

    @Test
    @SuppressWarnings("BanJNDI") // A fixed, local name.
    void tasksSeeTheApplicationsClassLoaderAndJndi() throws Exception {
        assertSame(
                getClass().getClassLoader(),
                web.submit(() -> Thread.currentThread().getContextClassLoader()).get(60, SECONDS));
        assertEquals(
                "hello",
                web.submit(() -> InitialContext.doLookup("java:comp/env/motto")).get(60, SECONDS));
    }

    @Test
    void partitionRunsSubtasksWhileThePoolIsFull() throws Exception {
        Callable<Integer> waiter =
                () -> CompletableFuture.supplyAsync(() -> 1, jobs).get(60, SECONDS);

        for (Future<Integer> each : web.invokeAll(Collections.nCopies(100, waiter))) {
            assertEquals(1, each.get());
        }
    }

    @Test
    void theApplicationCannotStopThePool() throws Exception {
        web.shutdown();
        assertTrue(web.shutdownNow().isEmpty());
        ((AutoCloseable) web).close();
        assertFalse(web.awaitTermination(1000, SECONDS));

        assertFalse(web.isShutdown());
        assertTrue(getWorkerName(web).startsWith("web-"));
    }
}
