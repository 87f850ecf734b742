package io.surgepool.bench.server;

import io.surgepool.SurgeExecutor;
import io.surgepool.bench.SystemUtilities;
import io.surgepool.tomcat.ManagedExecutor;
import io.surgepool.tomcat.SurgeListener;
import io.surgepool.tomcat.Surgepool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.Executor;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.IntrospectionUtils;
import org.apache.tomcat.util.modeler.Registry;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;

/**
 * A Tomcat on loopback with one pool. Pools under comparison get a Tomcat each, so that Surgepool's listener and valve
 * cost only Surgepool.
 */
public final class EmbeddedServer implements AutoCloseable {
    public static final String HOST = "127.0.0.1";
    public static final int ACCEPT_COUNT = 4096;

    private static final Path BASE_DIRECTORY = createBaseDirectory();

    private final Tomcat tomcat = new Tomcat();
    private final WorkloadServlet servlet = new WorkloadServlet();
    private final Executor executor;
    private final Connector connector;
    private final Context context;

    static {
        // Tomcats in one JVM would register the same JMX names.
        Registry.disableRegistry();
    }

    /** Prepares a server whose executor has the given server.xml attributes. */
    public EmbeddedServer(Executor executor, Map<String, ?> attributes) {
        this.executor = executor;
        tomcat.setBaseDir(BASE_DIRECTORY.toString());
        setAttributes(executor, Map.of("name", "web"));
        connector = addExecutor(executor, attributes);
        context = tomcat.addContext("", null);
        Wrapper wrapper = Tomcat.addServlet(context, "workload", servlet);
        wrapper.setAsyncSupported(true);
        context.addServletMappingDecoded("/*", "workload");
    }

    /** Sets attributes as Tomcat does when it reads server.xml. */
    public static void setAttributes(Object element, Map<String, ?> attributes) {
        attributes.forEach((name, value) -> {
            if (!IntrospectionUtils.setProperty(element, name, value.toString())) {
                throw new IllegalArgumentException(element + " rejected " + name + "=" + value);
            }
        });
    }

    /** Adds an executor, and returns a new connector that runs on it. */
    public Connector addExecutor(Executor added, Map<String, ?> attributes) {
        setAttributes(added, attributes);
        if (added instanceof ManagedExecutor managed) {
            Surgepool.install(tomcat.getService(), managed);
        } else {
            tomcat.getService().addExecutor(added);
        }
        return addConnector(added);
    }

    public void removeListener() {
        Stream.of(tomcat.getServer().findLifecycleListeners())
                .filter(SurgeListener.class::isInstance)
                .forEach(tomcat.getServer()::removeLifecycleListener);
    }

    public Connector addConnector(Executor pool) {
        Connector added = new Connector();
        added.setPort(0);
        added.setThrowOnFailure(true);
        setAttributes(added, Map.of("address", HOST, "acceptCount", ACCEPT_COUNT, "maxKeepAliveRequests", -1));
        added.getProtocolHandler().setExecutor(pool);
        tomcat.getService().addConnector(added);
        return added;
    }

    public void enableHttp2() {
        Http2Protocol http2 = new Http2Protocol();
        // A load generator's small frames would otherwise count as abuse.
        setAttributes(
                http2,
                Map.of("overheadCountFactor", 0, "overheadDataThreshold", 0, "overheadWindowUpdateThreshold", 0));
        connector.addUpgradeProtocol(http2);
    }

    public void enableTls() throws IOException, InterruptedException {
        Path keystore = BASE_DIRECTORY.resolve("self-signed.p12");
        SSLHostConfig host = new SSLHostConfig();
        SSLHostConfigCertificate certificate = new SSLHostConfigCertificate(host, SSLHostConfigCertificate.Type.EC);
        certificate.setCertificateKeystoreFile(keystore.toString());
        certificate.setCertificateKeystorePassword("benchmark");
        if (!Files.exists(keystore)) {
            SystemUtilities.runCommand(List.of(
                    SystemUtilities.getJdkToolPath("keytool"),
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=localhost",
                    "-storepass",
                    certificate.getCertificateKeystorePassword(),
                    "-keystore",
                    keystore.toString()));
        }
        host.addCertificate(certificate);
        connector.addSslHostConfig(host);
        setAttributes(connector, Map.of("SSLEnabled", true, "scheme", "https", "secure", true));
    }

    public void start() throws LifecycleException {
        tomcat.start();
    }

    public Executor getExecutor() {
        return executor;
    }

    /** Returns the pool inside a started Surgepool executor. */
    public SurgeExecutor getSurgeExecutor() {
        return ((ManagedExecutor) executor).surgeExecutor().orElseThrow();
    }

    public Connector getConnector() {
        return connector;
    }

    public Context getContext() {
        return context;
    }

    public WorkloadServlet getServlet() {
        return servlet;
    }

    public String getUrl(String path) {
        return getUrl(connector, path);
    }

    public static String getUrl(Connector connector, String path) {
        return connector.getScheme() + "://" + HOST + ":" + connector.getLocalPort() + path;
    }

    /** Stops the server as its shutdown hook would. */
    public void stop() throws LifecycleException {
        tomcat.stop();
    }

    @Override
    public void close() throws LifecycleException {
        servlet.releaseHungRequests();
        stop();
        tomcat.destroy();
    }

    private static Path createBaseDirectory() {
        try {
            Path directory = Files.createTempDirectory("surgepool-benchmarks");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> ExpandWar.delete(directory.toFile())));
            return directory;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
