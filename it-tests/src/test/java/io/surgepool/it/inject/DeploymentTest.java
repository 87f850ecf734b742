package io.surgepool.it.inject;

import static io.surgepool.it.inject.TestApplications.war;
import static io.surgepool.it.inject.TestApplications.withResource;
import static io.surgepool.it.inject.TestApplications.withWeld;
import static io.surgepool.it.support.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.surgepool.it.inject.TestApplications.CdiServlet;
import io.surgepool.it.inject.TestApplications.JndiServlet;
import io.surgepool.it.inject.TestApplications.MisspeltBean;
import io.surgepool.it.inject.TestApplications.MisspeltNameExtension;
import io.surgepool.it.inject.TestApplications.MisspeltServlet;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.TestServer;
import io.surgepool.tomcat.inject.ExecutorProvider;
import jakarta.enterprise.inject.spi.Extension;
import java.lang.ref.WeakReference;
import java.net.CookieManager;
import java.net.http.HttpClient;
import org.apache.catalina.Context;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deployment failures and their messages, and class loader release after a reload. */
class DeploymentTest {
    private static final String KNOWN_NAMES = "[\"web\", \"jobs\", \"mail\"]";

    private static void assertDeploymentFails(String serverXml, WebArchive war, String cause, String expectedHint)
            throws Exception {
        try (var server = TestServer.start(serverXml)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> server.deploy(war))
                    .withStackTraceContaining(cause)
                    .withStackTraceContaining(expectedHint);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {MisspeltBean.class, MisspeltServlet.class})
    void anUnknownNameFailsTheDeployment(Class<?> misspelt) throws Exception {
        assertDeploymentFails(
                TestApplications.readServerXml(),
                withWeld(war("shop", misspelt)),
                misspelt.getSimpleName() + ".mail",
                KNOWN_NAMES);
    }

    @Test
    void aNameThatAnotherExtensionSuppliesIsNotUnknown() throws Exception {
        try (var server = TestServer.start(TestApplications.readServerXml())) {
            WebArchive war = withWeld(war("shop", MisspeltBean.class, MisspeltNameExtension.class))
                    .addAsServiceProvider(Extension.class, MisspeltNameExtension.class);
            assertThat(server.deploy(war).getState().isAvailable()).isTrue();
        }
    }

    @Test
    void aResourceWithAnUnknownNameFailsTheDeployment() throws Exception {
        assertDeploymentFails(
                TestApplications.readServerXml(),
                withResource(war("shop"), "executor='mial'"),
                "\"mial\"",
                KNOWN_NAMES);
    }

    @Test
    void aResourceWithoutANameFailsTheDeployment() throws Exception {
        assertDeploymentFails(
                TestApplications.readServerXml(),
                withResource(war("shop"), ""),
                "executor attribute is missing",
                "mail]");
    }

    @Test
    void missingListenerIsReported() throws Exception {
        String xml = ServerXml.of(ServerXml.pool("name='mail'"));
        assertDeploymentFails(xml, withResource(war("shop"), "executor='mail'"), "\"mail\"", "SurgeListener");
    }

    @Test
    void globalResourceIsRejected() throws Exception {
        String global =
                "<GlobalNamingResources>" + TestApplications.resource("executor='mail'") + "</GlobalNamingResources>";
        String link = "<Context><ResourceLink name='concurrent/mail' global='concurrent/mail'"
                + " type='java.util.concurrent.ExecutorService'/></Context>";
        try (var server =
                TestServer.start(TestApplications.readServerXml().replace("<Service ", global + "<Service "))) {
            server.deploy(TestApplications.withContext(war("shop", JndiServlet.class), link));

            assertThat(Http.get(server.uri("/shop/jndi")).body()).contains("Each application needs its own executor");
        }
    }

    @Test
    void providerOutsideAnApplicationThrowsWithRequirements() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new ExecutorProvider("mail"))
                .withMessageContaining("a web application's thread");
    }

    @Test
    void aReloadRenewsAResourceAndFreesTheOldClassLoader() throws Exception {
        assertReloadsCleanly(withResource(war("shop", JndiServlet.class), "executor='mail'"), "/shop/jndi");
    }

    @Test
    void aReloadRenewsAnInjectionAndFreesTheOldClassLoader() throws Exception {
        assertReloadsCleanly(withWeld(war("shop", CdiServlet.class)), "/shop/cdi");
    }

    @Test
    void sessionWithAnInjectedExecutorSurvivesAReload() throws Exception {
        WebArchive war = TestApplications.withContext(
                withWeld(war("shop", TestApplications.SessionBean.class, TestApplications.SessionServlet.class)),
                "<Context><Manager pathname='SESSIONS.ser'/></Context>");
        try (var server = TestServer.start(TestApplications.readServerXml());
                var client = HttpClient.newBuilder()
                        .cookieHandler(new CookieManager())
                        .build()) {
            Context context = server.deploy(war);
            assertThat(Http.getAsync(client, server.uri("/shop/session")).join().body())
                    .startsWith("1 mail-");

            context.reload();

            assertThat(Http.getAsync(client, server.uri("/shop/session")).join().body())
                    .startsWith("2 mail-");
            assertThat(server.log().findLines("NotSerializableException")).isEmpty();
        }
    }

    private static void assertReloadsCleanly(WebArchive war, String path) throws Exception {
        try (var server = TestServer.start(TestApplications.readServerXml())) {
            Context context = server.deploy(war);
            assertThat(Http.get(server.uri(path)).body()).startsWith("mail-");
            var loader = new WeakReference<>(context.getLoader().getClassLoader());

            context.reload();

            assertThat(Http.get(server.uri(path)).body()).startsWith("mail-");
            waitUntil(() -> {
                System.gc();
                return loader.get() == null;
            });
        }
    }
}
