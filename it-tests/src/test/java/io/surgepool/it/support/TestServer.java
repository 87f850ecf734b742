package io.surgepool.it.support;

import jakarta.servlet.Servlet;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.catalina.Context;
import org.apache.catalina.Executor;
import org.apache.catalina.Host;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.LifecycleState;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Catalina;
import org.apache.catalina.startup.Constants;
import org.apache.catalina.startup.ContextConfig;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.buf.UriUtil;
import org.apache.tomcat.util.scan.StandardJarScanner;
import org.jboss.shrinkwrap.api.Archive;

/**
 * Tomcat in this JVM, read from a real server.xml by Tomcat's own parser, with JNDI on. Tomcat keeps its base directory
 * and JMX names in JVM-wide state, so run one at a time.
 *
 * <pre>{@code
 * try (var server = TestServer.start(ServerXml.of(pool("name='web'"), connector("executor='web'")))) {
 *     server.deployServlet("", new ThreadServlet());
 *     assertThat(Http.get(server.uri("/")).body()).startsWith("tomcat-exec-");
 * }
 * }</pre>
 */
public final class TestServer implements AutoCloseable {
    private final LogCapture log = new LogCapture();
    private final Path base;
    private final Server server;

    private TestServer(Path base) {
        this.base = base;
        CurrentBase.set(base);
        System.setProperty("catalina.useNaming", "true");
        var catalina = new Catalina() {
            @Override
            protected void initStreams() {
                // Would wrap System.out once more for each server.
            }
        };
        catalina.setParentClassLoader(TestServer.class.getClassLoader());
        // As catalina.sh does for a start, unlike for configtest.
        catalina.setAwait(true);
        catalina.load();
        server = catalina.getServer();
        if (server == null) {
            log.close();
            throw new IllegalArgumentException("Tomcat rejected the server.xml: " + log.lines());
        }
        server.setCatalinaBase(base.toFile());
        server.setCatalinaHome(base.toFile());
    }

    /** Parses and initialises, so that applications can be added before {@link #start()}. */
    public static TestServer load(String serverXml) throws IOException {
        return new TestServer(TempDirectories.createCatalinaBase(serverXml));
    }

    /** Starts a server, or throws what Tomcat threw and leaves nothing behind. */
    public static TestServer start(String serverXml) throws IOException, LifecycleException {
        TestServer loaded = load(serverXml);
        try {
            loaded.start();
            return loaded;
        } catch (LifecycleException | RuntimeException failure) {
            try (loaded) {
                throw failure;
            }
        }
    }

    public void start() throws LifecycleException {
        server.start();
    }

    /** Stops the server, which can be started again. Its ports may then differ. */
    public void stop() throws LifecycleException {
        server.stop();
    }

    /** Adds an application to the first Service, whose one servlet takes every path and may go async. */
    public Context deployServlet(String contextPath, Servlet servlet) {
        return deployServlet(server.findServices()[0], contextPath, servlet);
    }

    public Context deployServlet(Service service, String contextPath, Servlet servlet) {
        StandardContext context = newContext(contextPath);
        context.addLifecycleListener(new Tomcat.FixContextListener());
        // On each start, because a Context forgets its servlets when it stops.
        context.addLifecycleListener(event -> {
            if (event.getType().equals(Lifecycle.CONFIGURE_START_EVENT)) {
                Wrapper wrapper = Tomcat.addServlet(context, "test", servlet);
                wrapper.setAsyncSupported(true);
                wrapper.addMapping("/*");
            }
        });
        host(service).addChild(context);
        return context;
    }

    /**
     * Deploys {@code shop.war} at {@code /shop} and {@code ROOT.war} at the root, honouring META-INF/context.xml.
     *
     * @throws IllegalStateException if a running server cannot start it; {@link #log()} has the reason
     */
    public Context deploy(Archive<?> war) throws IOException {
        Path file = Wars.write(war, Files.createTempDirectory(base.resolve("temp"), "war"));
        StandardContext context = newContext(Wars.contextPath(war));
        context.setDocBase(file.toString());
        if (war.contains("META-INF/context.xml")) {
            context.setConfigFile(UriUtil.buildJarUrl(file.toFile(), "META-INF/context.xml"));
        }
        // What conf/web.xml gives. Filters, and so WebSocket upgrades, run only on paths that have a servlet.
        Wrapper fallback = Tomcat.addServlet(context, "default", DefaultServlet.class.getName());
        fallback.setOverridable(true);
        fallback.addMapping("/");
        var config = new ContextConfig();
        config.setDefaultWebXml(Constants.NoDefaultWebXml);
        context.addLifecycleListener(config);
        try {
            host().addChild(context);
            if (host().getState().isAvailable() && !context.getState().isAvailable()) {
                throw new IllegalStateException(war.getName() + " did not start: " + log.findLines("SEVERE"));
            }
        } catch (IllegalStateException failure) {
            host().removeChild(context);
            throw failure;
        }
        return context;
    }

    public void undeploy(String contextPath) {
        host().removeChild(Objects.requireNonNull(host().findChild(contextPath), contextPath));
    }

    private static StandardContext newContext(String path) {
        var context = new StandardContext();
        context.setName(path);
        context.setPath(path);
        var scanner = new StandardJarScanner();
        scanner.setScanClassPath(false);
        context.setJarScanner(scanner);
        return context;
    }

    public Server server() {
        return server;
    }

    /** The first Service's default Host. */
    public Host host() {
        return host(server.findServices()[0]);
    }

    private static Host host(Service service) {
        return (Host) service.getContainer().findChild(service.getContainer().getDefaultHost());
    }

    /** The pool or partition of that name, in any Service. */
    public <T extends Executor> T executor(String name, Class<T> type) {
        return Arrays.stream(server.findServices())
                .map(service -> service.getExecutor(name))
                .filter(Objects::nonNull)
                .map(type::cast)
                .findFirst()
                .orElseThrow();
    }

    /** Connectors count from 0, in the order of server.xml and across Services. */
    public Connector connector(int index) {
        List<Connector> all = Arrays.stream(server.findServices())
                .flatMap(service -> Arrays.stream(service.findConnectors()))
                .toList();
        return all.get(index);
    }

    public int port(int connector) {
        return connector(connector).getLocalPort();
    }

    /** An address on the first connector. */
    public URI uri(String path) {
        return uri(0, path);
    }

    public URI uri(int connector, String path) {
        return URI.create(connector(connector).getScheme() + "://127.0.0.1:" + port(connector) + path);
    }

    /** What was logged since this server was loaded. */
    public LogCapture log() {
        return log;
    }

    /** CATALINA_BASE, where relative paths such as an access log's end up. */
    public Path base() {
        return base;
    }

    @Override
    public void close() throws LifecycleException {
        try (log) {
            if (server.getState().isAvailable() || server.getState() == LifecycleState.FAILED) {
                server.stop();
            }
            server.destroy();
        } finally {
            ExpandWar.delete(base.toFile());
        }
    }
}
