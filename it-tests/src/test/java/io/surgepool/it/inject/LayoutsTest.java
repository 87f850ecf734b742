package io.surgepool.it.inject;

import static io.surgepool.it.inject.TestApplications.war;
import static io.surgepool.it.inject.TestApplications.withContext;
import static io.surgepool.it.inject.TestApplications.withInjectApi;
import static io.surgepool.it.inject.TestApplications.withResource;
import static io.surgepool.it.inject.TestApplications.withSurgepoolJar;
import static io.surgepool.it.inject.TestApplications.withWeld;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.inject.TestApplications.CdiServlet;
import io.surgepool.it.inject.TestApplications.DefaultExecutorBean;
import io.surgepool.it.inject.TestApplications.JndiServlet;
import io.surgepool.it.inject.TestApplications.ProviderServlet;
import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.Http;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real distribution, whose lib directory has surgepool-tomcat.jar and neither CDI nor jakarta.inject. */
class LayoutsTest {
    private static final String MAIL = "executor=' mail '";

    private static Distribution tomcat;

    @BeforeAll
    static void start() throws Exception {
        tomcat = Distribution.start(
                TestApplications.readServerXml(),
                withResource(war("plain", JndiServlet.class), MAIL),
                withInjectApi(withSurgepoolJar(war("copy", ProviderServlet.class))),
                withWeld(war("weld", CdiServlet.class, DefaultExecutorBean.class)),
                withResource(
                        withSurgepoolJar(
                                withWeld(war("both", CdiServlet.class, JndiServlet.class, ProviderServlet.class))),
                        MAIL),
                withContext(
                        withWeld(war("delegating", JndiServlet.class)),
                        "<Context><Loader delegate='true'/>" + TestApplications.resource(MAIL) + "</Context>"));
    }

    @AfterAll
    static void stop() throws IOException {
        tomcat.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/plain/jndi",
                "/copy/provider",
                "/weld/cdi",
                "/both/cdi",
                "/both/jndi",
                "/both/provider",
                "/delegating/jndi"
            })
    void tasksRunOnTheNamedPool(String path) throws IOException {
        assertThat(Http.get(tomcat.uri(path)).body()).startsWith("mail-");
    }

    @Test
    void onlyTheLayoutWithoutInjectIsWarnedAbout() throws IOException {
        assertThat(tomcat.log()).doesNotContain("SEVERE");
        assertThat(tomcat.log().lines().filter(line -> line.contains("cannot @Inject")))
                .singleElement()
                .asString()
                .contains("/delegating", "delegate=\"true\"");
    }
}
