package io.surgepool.demo;

import io.surgepool.config.Setting;
import io.surgepool.tomcat.status.StatusServlet;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.catalina.Context;
import org.apache.catalina.Host;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Server;
import org.apache.catalina.Service;
import org.apache.catalina.Wrapper;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.catalina.startup.Catalina;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.digester.Digester;
import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;

/** Tomcat, read from the demo's server.xml, with the applications and the load. Its Services are named there. */
final class Demo implements AutoCloseable {
    private final Path baseDirectory = Files.createTempDirectory("surgepool-demo");
    private final Server server;
    private final Service stock;
    private final Service surgepool;
    private final Service pages;
    private @Nullable LoadGenerator loadGenerator;
    private boolean closed;

    /** Reads server.xml. Nothing listens until {@link #start}. Port 0 takes any free one. */
    Demo(int port, int maxQueueSize) throws IOException {
        System.setProperty("catalina.useNaming", "false");
        System.setProperty("demo.port", String.valueOf(port));
        server = new ServerXmlParser().parseServer();
        server.setCatalinaBase(baseDirectory.toFile());
        server.setCatalinaHome(baseDirectory.toFile());
        stock = server.findService("Stock");
        surgepool = server.findService("Surgepool");
        pages = server.findService("Pages");
        if (maxQueueSize != Setting.UNBOUNDED) {
            getExecutor(stock).setMaxQueueSize(maxQueueSize);
            getExecutor(surgepool).setMaxQueueSize(maxQueueSize);
        }
    }

    /** Tomcat's own parser, pointed at the class path. */
    private static final class ServerXmlParser extends Catalina {
        Server parseServer() throws IOException {
            Digester digester = createStartDigester();
            digester.push(this);
            try (InputStream content = Objects.requireNonNull(Demo.class.getResourceAsStream("server.xml"))) {
                digester.parse(content);
            } catch (SAXException e) {
                throw new IOException("Cannot read server.xml", e);
            }
            return getServer();
        }
    }

    synchronized void start() throws LifecycleException, IOException {
        Application stockApplication = new Application();
        stockApplication.addServlets(addRootContext(stock));
        Application surgepoolApplication = new Application();
        surgepoolApplication.addServlets(addRootContext(surgepool));
        Context root = addRootContext(pages);
        root.getPipeline().addValve(new SameOriginValve());
        Tomcat.addServlet(root, "page", new PageServlet(this)).addMapping("/");
        Wrapper status = Tomcat.addServlet(root, "status", new StatusServlet());
        // The demo has no secrets. A production server keeps the default, which requires a role.
        status.addInitParameter("allowAnonymous", "true");
        status.addMapping("/status/*");

        server.start();
        loadGenerator = new LoadGenerator(
                new LoadTarget(getExecutor(stock), getAddress(stock), stockApplication),
                new LoadTarget(getExecutor(surgepool), getAddress(surgepool), surgepoolApplication));
        loadGenerator.start();
    }

    private static Context addRootContext(Service service) {
        return new Tomcat().addContext((Host) service.getContainer().findChild("localhost"), "", null);
    }

    private static StandardThreadExecutor getExecutor(Service service) {
        return (StandardThreadExecutor) service.getExecutor("web");
    }

    private static URI getAddress(Service service) {
        return URI.create("http://127.0.0.1:" + service.findConnectors()[0].getLocalPort() + "/");
    }

    /** Blocks while {@link #start} is running. */
    synchronized LoadGenerator getLoadGenerator() {
        return Objects.requireNonNull(loadGenerator, "The demo is not started");
    }

    URI getPageAddress() {
        return getAddress(pages);
    }

    /** Describes the conditions, which are the same for both executors. */
    String describeSetup() {
        int queueCapacity = getExecutor(stock).getMaxQueueSize();
        return ("Both executors run with %s and %d threads, and get the same requests: %d per second to each of /catalog,"
                        + " /orders (a database with %d connections and %d ms per query) and /quotes (a remote service)."
                        + " Clients time out after %d s.")
                .formatted(
                        queueCapacity == Setting.UNBOUNDED ? "default settings" : "a queue of " + queueCapacity,
                        getExecutor(stock).getMaxThreads(),
                        Scenario.BASELINE_REQUESTS_PER_SECOND,
                        Database.CONNECTION_COUNT,
                        Database.NORMAL_QUERY_TIME.toMillis(),
                        NioHttpClient.TIMEOUT.toSeconds());
    }

    @Override
    public synchronized void close() throws LifecycleException {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (loadGenerator != null) {
                loadGenerator.close();
            }
            server.stop();
            server.destroy();
        } finally {
            ExpandWar.delete(baseDirectory.toFile());
        }
    }
}
