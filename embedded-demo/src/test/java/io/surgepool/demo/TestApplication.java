package io.surgepool.demo;

import io.surgepool.config.Settings;
import io.surgepool.tomcat.Partition;
import io.surgepool.tomcat.SharedExecutor;
import io.surgepool.tomcat.Surgepool;
import io.surgepool.tomcat.status.StatusServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Session;
import org.apache.catalina.Wrapper;
import org.apache.catalina.authenticator.BasicAuthenticator;
import org.apache.catalina.authenticator.FormAuthenticator;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.LoginConfig;

/** An embedded Tomcat with the status page: three threads for the application, and a partition with its own connector. */
final class TestApplication implements AutoCloseable {
    static final String POOL_NAME = "<img src=x onerror=alert(1)> \"wéb\" \\ & co";
    static final int APPLICATION_THREADS = 3;

    /** Serves /shop/quotes. */
    final QuoteClient quoteClient = new QuoteClient();

    final SharedExecutor pool = new SharedExecutor();
    final Partition admin = new Partition();
    final Connector adminConnector = new Connector();
    final StatusStub stub = new StatusStub();
    private final Semaphore reportPermits = new Semaphore(0);
    private final Connector mainConnector = new Connector();
    private final Tomcat tomcat = new Tomcat();
    private final Context formContext;

    TestApplication(Path baseDirectory) throws LifecycleException {
        tomcat.setBaseDir(baseDirectory.toString());
        pool.setName(POOL_NAME);
        pool.update(_ -> Settings.defaults()
                .with("maxThreads", "11")
                .with("namePrefix", "<b>web</b>-")
                .with("maxQueueSize", "-1"));
        admin.setName("<i>admin</i>");
        admin.setPool(POOL_NAME);
        admin.update(_ -> Settings.defaults().with("reservedThreads", "8").with("maxThreads", "8"));
        mainConnector.getProtocolHandler().setExecutor(pool);
        adminConnector.getProtocolHandler().setExecutor(admin);
        for (Connector connector : List.of(mainConnector, adminConnector)) {
            connector.setProperty("address", "127.0.0.1");
            connector.setPort(0);
            tomcat.getService().addConnector(connector);
        }
        Surgepool.install(tomcat.getService(), pool);
        Surgepool.install(tomcat.getService(), admin);

        Context open = tomcat.addContext("/shop", null);
        open.getPipeline().addValve(stub);
        Tomcat.addServlet(open, "quotes", new RouteServlet(quoteClient::fetchQuote))
                .addMapping("/quotes");
        Tomcat.addServlet(open, "reports", new RouteServlet(this::renderReport)).addMapping("/reports");
        addStatusPage(open, "/status/*", Map.of("allowAnonymous", " True "));
        addStatusPage(open, "/exact", Map.of("allowAnonymous", "true"));
        addStatusPage(open, "/closed", Map.of());
        addStatusPage(open, "/bad-value", Map.of("allowAnonymous", "yes"));
        addStatusPage(open, "/bad-name", Map.of("roles", "ops"));

        Context basic = tomcat.addContext("/basic", null);
        basic.getPipeline().addValve(new BasicAuthenticator());
        addStatusPage(basic, "/status/*", Map.of());
        addStatusPage(basic, "/other-roles", Map.of("role", "auditor , clerk"));

        formContext = tomcat.addContext("/form", null);
        formContext.setLoginConfig(new LoginConfig("FORM", "test", "/login", "/login"));
        formContext.getPipeline().addValve(new FormAuthenticator());
        Tomcat.addServlet(formContext, "login", new LoginFormServlet()).addMapping("/");
        addStatusPage(formContext, "/status/*", Map.of());

        for (String role : List.of("surgepool-status", "clerk")) {
            tomcat.addUser(role, "secret");
            tomcat.addRole(role, role);
        }
        tomcat.start();
    }

    private static final class LoginFormServlet extends HttpServlet {
        private static final long serialVersionUID = 1L;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("text/html");
            response.getWriter().print("""
                    <!doctype html><link rel="icon" href="data:,"><style>h1 { color: green }</style><h1>Sign in</h1>
                    <form method="post" action="/form/j_security_check">
                    <input name="j_username"><input name="j_password" type="password"><button>Submit</button></form>""");
        }
    }

    private static void addStatusPage(Context context, String mapping, Map<String, String> parameters) {
        Wrapper page = Tomcat.addServlet(context, mapping, new StatusServlet());
        parameters.forEach(page::addInitParameter);
        page.addMapping(mapping);
    }

    /** Serves /shop/reports, which hangs until {@link #releaseReports}. */
    private void renderReport() throws InterruptedException {
        reportPermits.acquire();
    }

    void releaseReports() {
        reportPermits.release(1000);
    }

    void expireSessions() {
        Stream.of(formContext.getManager().findSessions()).forEach(Session::expire);
    }

    URI getMainUri(String path) {
        return URI.create("http://127.0.0.1:" + mainConnector.getLocalPort() + path);
    }

    URI getAdminUri(String path) {
        return URI.create("http://127.0.0.1:" + adminConnector.getLocalPort() + path);
    }

    /** Sends POST requests, which the client does not retry, without waiting for the responses. */
    static void sendRequests(URI uri, int count) {
        for (int i = 0; i < count; i++) {
            var _ = TestHttpClient.send("POST", uri);
        }
    }

    /** Hangs /shop/quotes, and returns when it occupies every application thread and two more requests wait. */
    void saturatePool() {
        quoteClient.setHung(true);
        sendRequests(getMainUri("/shop/quotes"), APPLICATION_THREADS + 2);
        TestHttpClient.awaitCondition()
                .until(() -> pool.getQueueSize() == 2
                        && pool.surgeExecutor().orElseThrow().threadReport().groups().stream()
                                .anyMatch(group -> group.threads() == APPLICATION_THREADS
                                        && group.frame().equals("QuoteClient.fetchQuote")));
    }

    @Override
    public void close() throws LifecycleException {
        quoteClient.setHung(false);
        releaseReports();
        tomcat.stop();
        tomcat.destroy();
    }
}
