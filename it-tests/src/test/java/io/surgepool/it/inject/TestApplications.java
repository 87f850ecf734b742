package io.surgepool.it.inject;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.surgepool.it.support.Wars;
import io.surgepool.tomcat.inject.ExecutorProvider;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.inject.Provider;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URISyntaxException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import org.jboss.shrinkwrap.api.asset.ClassAsset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** Small applications. Each servlet responds with the thread that ran a task for it. */
public final class TestApplications {
    private TestApplications() {}

    static String readServerXml() throws IOException {
        try (InputStream xml = TestApplications.class.getResourceAsStream("server.xml")) {
            return new String(xml.readAllBytes(), UTF_8);
        }
    }

    /** Holds just these classes. ShrinkWrap's addClass would bring all the nested ones. */
    static WebArchive war(String name, Class<?>... classes) {
        WebArchive war = Wars.of(name + ".war");
        for (Class<?> type : classes) {
            add(war, type);
        }
        return add(add(war, ThreadNameServlet.class), TestApplications.class);
    }

    private static WebArchive add(WebArchive war, Class<?> type) {
        return war.add(new ClassAsset(type), "WEB-INF/classes/" + type.getName().replace('.', '/') + ".class");
    }

    /** With CDI's default discovery, in which a servlet is no bean. */
    static WebArchive withWeld(WebArchive war) {
        return add(war, PlainBean.class)
                .addAsLibrary(Wars.weldJar())
                .addAsWebInfResource(new StringAsset(""), "beans.xml");
    }

    static WebArchive withSurgepoolJar(WebArchive war) {
        return war.addAsLibrary(Wars.surgepoolJar());
    }

    static WebArchive withInjectApi(WebArchive war) throws URISyntaxException {
        return war.addAsLibrary(new File(Provider.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI()));
    }

    static WebArchive withContext(WebArchive war, String xml) {
        return war.addAsManifestResource(new StringAsset(xml), "context.xml");
    }

    static WebArchive withResource(WebArchive war, String attributes) {
        return withContext(war, "<Context>" + resource(attributes) + "</Context>");
    }

    static String resource(String attributes) {
        return "<Resource name='concurrent/mail' type='java.util.concurrent.ExecutorService'"
                + " factory='io.surgepool.tomcat.inject.ExecutorFactory' " + attributes + "/>";
    }

    public abstract static class ThreadNameServlet extends HttpServlet {
        abstract ExecutorService getExecutor();

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            String thread = CompletableFuture.supplyAsync(this::describeThread, getExecutor())
                    .join();
            response.getWriter().print(thread);
        }

        private String describeThread() {
            Thread thread = Thread.currentThread();
            return thread.getContextClassLoader() == getClass().getClassLoader()
                    ? thread.getName()
                    : "another class loader";
        }
    }

    @WebServlet("/cdi")
    public static class CdiServlet extends ThreadNameServlet {
        @Inject
        @Named("mail")
        ExecutorService mail;

        @Override
        ExecutorService getExecutor() {
            return mail;
        }
    }

    @WebServlet("/jndi")
    public static class JndiServlet extends ThreadNameServlet {
        @Resource(name = "concurrent/mail")
        ExecutorService mail;

        @Override
        ExecutorService getExecutor() {
            return mail;
        }
    }

    @WebServlet(value = "/provider", loadOnStartup = 1)
    public static class ProviderServlet extends ThreadNameServlet {
        private final Provider<ExecutorService> mail = new ExecutorProvider("mail");

        @Override
        ExecutorService getExecutor() {
            return mail.get();
        }
    }

    @SessionScoped
    public static class SessionBean implements Serializable {
        @Inject
        @Named("mail")
        ExecutorService mail;

        private int requestCount;

        String countRequest() {
            return ++requestCount + " "
                    + CompletableFuture.supplyAsync(() -> Thread.currentThread().getName(), mail)
                            .join();
        }
    }

    /** Responds with the session's request count and the thread that ran a task for it. */
    @WebServlet("/session")
    public static class SessionServlet extends HttpServlet {
        @Inject
        SessionBean bean;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print(bean.countRequest());
        }
    }

    @WebServlet("/misspelt")
    public static class MisspeltServlet extends HttpServlet {
        @Inject
        @Named("mial")
        ExecutorService mail;
    }

    @ApplicationScoped
    public static class MisspeltBean {
        @Inject
        @Named("mial")
        ExecutorService mail;
    }

    public static class MisspeltNameExtension implements Extension {
        void add(@Observes AfterBeanDiscovery event) {
            event.addBean()
                    .types(ExecutorService.class)
                    .qualifiers(NamedLiteral.of("mial"))
                    .createWith(creation -> ForkJoinPool.commonPool());
        }
    }

    @ApplicationScoped
    public static class PlainBean {}

    /** Asks for the application's own unnamed executor, which the pools must not make ambiguous. */
    @ApplicationScoped
    public static class DefaultExecutorBean {
        @Inject
        ExecutorService unnamed;

        @Produces
        static ExecutorService produce() {
            return ForkJoinPool.commonPool();
        }
    }
}
