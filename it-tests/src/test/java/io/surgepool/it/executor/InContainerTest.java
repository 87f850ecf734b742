package io.surgepool.it.executor;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerConfig;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Wars;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import java.net.URI;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** A WAR with CDI runs on the pool of server.xml, seen from inside and from outside. */
@ArquillianTest
@ServerConfig("/one-pool.xml")
class InContainerTest {
    @Inject
    BeanManager beans;

    @Deployment
    static WebArchive war() {
        return Wars.withCdi(Wars.of("shop.war", ThreadServlet.class));
    }

    @Test
    void applicationCodeRunsOnThePool() {
        assertNotNull(beans);
        String thread = Thread.currentThread().getName();
        assertTrue(thread.startsWith("web-"), thread);
    }

    @Test
    @RunAsClient
    void servletRunsOnThePool(@ArquillianResource URI base) {
        String thread = Http.get(base.resolve("thread")).body();
        assertTrue(thread.startsWith("web-"), thread);
    }
}
