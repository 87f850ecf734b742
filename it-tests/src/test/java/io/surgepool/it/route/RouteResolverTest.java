package io.surgepool.it.route;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.surgepool.internal.route.RouteKey;
import io.surgepool.it.support.CurrentBase;
import io.surgepool.tomcat.internal.route.ResolvedRoute;
import io.surgepool.tomcat.internal.route.RouteResolver;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.catalina.Context;
import org.apache.catalina.Host;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardHost;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.Adapter;
import org.apache.coyote.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteResolverTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(45);
    private static final AtomicReference<String> MAPPED_PATH = new AtomicReference<>();

    private final Tomcat tomcat = new Tomcat();
    private final Connector connector = new Connector();
    private final AtomicReference<ResolvedRoute> lastRoute = new AtomicReference<>();
    private RouteResolver resolver;

    @TempDir
    Path baseDirectory;

    /** Records the path that Tomcat mapped. */
    public static final class RecordingServlet extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) {
            String pathInfo = request.getPathInfo() == null ? "" : request.getPathInfo();
            MAPPED_PATH.set(request.getServletContext().getContextPath() + request.getServletPath() + pathInfo);
            response.setStatus(pathInfo.endsWith("quotation") ? 201 : 200);
        }
    }

    @BeforeEach
    void configureTomcat() {
        CurrentBase.set(baseDirectory);
        tomcat.setBaseDir(baseDirectory.toString());
        tomcat.setSilent(true);
        connector.setPort(0);
        connector.setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        tomcat.setConnector(connector);
        tomcat.getHost();
    }

    private void startTomcat() throws Exception {
        tomcat.init();
        resolver = new RouteResolver(connector);
        Adapter delegate = connector.getProtocolHandler().getAdapter();
        connector.getProtocolHandler().setAdapter((Adapter) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Adapter.class}, (_, method, arguments) -> {
                    if (method.getName().equals("service")) {
                        lastRoute.set(resolver.resolve((Request) arguments[0]));
                    }
                    return method.invoke(delegate, arguments);
                }));
        tomcat.start();
    }

    @AfterEach
    void stopTomcat() throws Exception {
        tomcat.stop();
        tomcat.destroy();
    }

    private Context deploy(Host host, String contextPath, String... mappings) {
        Context context = tomcat.addContext(host, contextPath, null);
        addServlet(context, mappings);
        return context;
    }

    private static void addServlet(Context context, String... mappings) {
        Tomcat.addServlet(context, "recording", RecordingServlet.class.getName());
        List.of(mappings).forEach(mapping -> context.addServletMappingDecoded(mapping, "recording"));
    }

    private ResolvedRoute send(String method, String hostName, String uri) throws IOException {
        MAPPED_PATH.set("");
        lastRoute.set(null);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), connector.getLocalPort())) {
            socket.setSoTimeout((int) TIMEOUT.toMillis());
            String head = "%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n".formatted(method, uri, hostName);
            socket.getOutputStream().write(head.getBytes(ISO_8859_1));
            socket.getInputStream().readAllBytes();
        }
        return lastRoute.get();
    }

    private RouteKey getKey(String uri) throws IOException {
        return send("GET", "localhost", uri).key();
    }

    @Test
    void mappingsAddedThroughWrapperAreRoutes() throws Exception {
        Wrapper servlet =
                Tomcat.addServlet(tomcat.addContext("/app", null), "recording", RecordingServlet.class.getName());
        servlet.addMapping("/first");
        startTomcat();
        assertThat(getKey("/app/first")).hasToString("GET /app/first");

        servlet.addMapping("/second");
        assertThat(getKey("/app/second")).hasToString("GET /app/second");

        servlet.removeMapping("/first");
        assertThat(getKey("/app/first")).hasToString("GET /app/**");
    }

    /** Built at run time, because a literal in this class would be one of the application's constants. */
    private static String createUserPath(char letter) {
        return "/app/name" + letter;
    }

    @SuppressWarnings("deprecation") // Tomcat 10.1.0 has no setMethod.
    private static Request createRequest(String uri) {
        Request request = new Request();
        request.method().setString("GET");
        request.requestURI().setBytes(uri.getBytes(ISO_8859_1), 0, uri.length());
        return request;
    }

    @ParameterizedTest
    @CsvSource({
        "reject, decode, false",
        "decode, decode, true",
        "passthrough, reject, true",
        "reject, passthrough, false"
    })
    void pathIsWhatTomcatMaps(String slashHandling, String backslashHandling, boolean allowBackslash) throws Exception {
        connector.setEncodedSolidusHandling(slashHandling);
        connector.setEncodedReverseSolidusHandling(backslashHandling);
        connector.setAllowBackslash(allowBackslash);
        deploy(tomcat.getHost(), "", "/*");
        startTomcat();
        List<String> tokens = List.of(
                "/", "/", "/", "/a", "health", "/..", "/.", ".", ";", ";x=1", "%2e", "%2F", "%5c", "%25", "%3B", "%00",
                "%C3%A9", "%C3", "%", "%zz", "+");
        List<String> uris =
                new ArrayList<>(List.of("/health/../orders", "/health/..;/orders", "/health/%2e%2e/orders"));
        Random random = new Random(1);
        while (uris.size() < 300) {
            uris.add("/"
                    + String.join(
                            "",
                            random.ints(random.nextInt(6), 0, tokens.size())
                                    .mapToObj(tokens::get)
                                    .toList()));
        }
        int validCount = 0;
        for (String uri : uris) {
            String path = send("GET", "localhost", uri).path();
            assertThat(path).as(uri).isEqualTo(MAPPED_PATH.get());
            validCount += path.isEmpty() ? 0 : 1;
        }
        assertThat(validCount).isBetween(50, 280);
    }

    @Test
    void servletMappingsAreAppliedInTomcatsOrder() throws Exception {
        Context shop = deploy(tomcat.getHost(), "/shop", "", "/api/exact", "/api/*", "/api/v2/*", "*.do");
        Tomcat.addServlet(shop, "default", DefaultServlet.class.getName());
        shop.addServletMappingDecoded("/", "default");
        deploy(tomcat.getHost(), "/shop/admin", "/*");
        startTomcat();

        assertThat(getKey("/shop")).isEqualTo(getKey("/shop/")).hasToString("GET /shop/");
        assertThat(getKey("/shop/api/exact")).hasToString("GET /shop/api/exact");
        assertThat(getKey("/shop/api/7.css")).isNotEqualTo(getKey("/shop/7.css"));
        assertThat(getKey("/shop/api/v2/7")).hasToString("GET /shop/api/v2/{id}");
        assertThat(getKey("/shop/apix/logo.png")).hasToString("GET /shop/**");
        assertThat(getKey("/shop/buy.do")).isNotEqualTo(getKey("/shop/sell.do"));
        assertThat(getKey("/shop/admin/7").application()).isEqualTo("/shop/admin");
        assertThat(getKey("/shopping")).isEqualTo(getKey("/%")).hasToString("GET /{unmapped}");
        assertThat(send("FOO", "localhost", "/shop/").key()).hasToString("OTHER /shop/");
    }

    @Test
    void virtualHostsHaveTheirOwnRoutes() throws Exception {
        deploy(tomcat.getHost(), "", "/page");
        startTomcat();
        assertThat(send("GET", "b.test", "/page").key()).hasToString("GET /page");

        StandardHost host = new StandardHost();
        host.setName("b.test");
        tomcat.getEngine().addChild(host);
        deploy(host, "", "/page");
        assertThat(send("GET", "B.Test:80", "/page").key()).hasToString("GET b.test/page");
        host.addAlias("*.tenants.test");
        assertThat(send("GET", "x.tenants.test", "/page").key()).hasToString("GET b.test/page");
        assertThat(send("GET", "other.test", "/page").key()).hasToString("GET /page");
    }

    @Test
    void learnedTemplateShowsTheConstantsOfTheApplicationOnly() throws Exception {
        Path webapp = Files.createDirectories(baseDirectory.resolve("webapp"));
        String pageName = new StringBuilder("eciovni").reverse() + ".jsp";
        Files.createFile(webapp.resolve(pageName));
        addServlet(tomcat.addContext("/app", webapp.toString()), "/*");
        startTomcat();
        String userName = new StringBuilder("aibonez").reverse().toString();

        RouteKey key = getKey("/app/" + userName + "/quotation");
        await().atMost(TIMEOUT).until(key::template, "/{name}/quotation"::equals);
        assertThat(getKey("/app/" + pageName).template()).isEqualTo("/" + pageName);
    }

    @Test
    void learnedRoutesAreSharedAndSurviveARedeployWithoutItsClassLoader() throws Exception {
        startTomcat();
        WeakReference<Context> first = new WeakReference<>(deploy(tomcat.getHost(), "/app", "/*"));
        WeakReference<ClassLoader> loader =
                new WeakReference<>(first.get().getLoader().getClassLoader());
        for (char letter = 'a'; letter <= 'z'; letter++) {
            getKey(createUserPath(letter));
        }
        RouteKey key = getKey(createUserPath('a'));
        assertThat(key).hasToString("GET /app/{id}");

        tomcat.getHost().removeChild(first.get());
        assertThat(getKey(createUserPath('a'))).hasToString("GET /{unmapped}");
        await().atMost(TIMEOUT).until(() -> {
            // Overwrites what Tomcat's recycled processors and threads still refer to.
            getKey("/");
            System.gc();
            return first.get() == null && loader.get() == null;
        });

        deploy(tomcat.getHost(), "/app", "/*");
        assertThat(new RouteResolver(connector)
                        .resolve(createRequest(createUserPath('b')))
                        .key())
                .isEqualTo(key);
    }

    @Test
    void routesFollowStopsReloadsAndNewMappings() throws Exception {
        deploy(tomcat.getHost(), "", "/");
        Context context = tomcat.addContext("/app", null);
        List<ResolvedRoute> whileStopped = new ArrayList<>();
        context.addLifecycleListener(event -> {
            if (event.getType().equals(Lifecycle.CONFIGURE_START_EVENT)) {
                addServlet(context, "/page");
            } else if (event.getType().equals(Lifecycle.AFTER_STOP_EVENT)) {
                whileStopped.add(resolver.resolve(createRequest("/app/page")));
            }
        });
        startTomcat();
        ResolvedRoute before = send("GET", "localhost", "/app/page");
        assertThat(before.applicationPaused()).isFalse();

        context.reload();
        assertThat(whileStopped).containsExactly(new ResolvedRoute(before.key(), "/app/page", true));
        assertThat(send("GET", "localhost", "/app/page")).isEqualTo(before);

        context.addServletMappingDecoded("/added", "recording");
        assertThat(getKey("/app/added")).hasToString("GET /app/added");
        context.stop();
        assertThat(getKey("/app/page").application()).isEqualTo("/");
    }
}
