package io.surgepool.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.jboss.arquillian.container.spi.client.container.ContainerConfiguration;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.container.DeploymentException;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.HTTPContext;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.container.spi.client.protocol.metadata.Servlet;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.jboss.arquillian.test.spi.event.suite.AfterClass;
import org.jboss.arquillian.test.spi.event.suite.BeforeClass;
import org.jboss.shrinkwrap.api.Archive;

/**
 * The Arquillian container: a {@link TestServer} for each test class, booted from its {@link ServerConfig}.
 * Arquillian's own embedded Tomcat cannot read a server.xml.
 *
 * <p>For CDI in a test class, pass the WAR through {@link Wars#withCdi}.
 */
public final class ArquillianTomcat implements DeployableContainer<ArquillianTomcat.NoConfiguration> {
    private static volatile TestServer server;

    /** The running test class's server. */
    public static TestServer server() {
        return Objects.requireNonNull(server, "No Arquillian test class is running");
    }

    @Override
    public Class<NoConfiguration> getConfigurationClass() {
        return NoConfiguration.class;
    }

    @Override
    public ProtocolDescription getDefaultProtocol() {
        return new ProtocolDescription("Servlet 5.0");
    }

    @Override
    public ProtocolMetaData deploy(Archive<?> war) throws DeploymentException {
        try {
            Context context = server().deploy(war);
            var http = new HTTPContext("127.0.0.1", server().port(0));
            for (Container servlet : context.findChildren()) {
                http.add(new Servlet(servlet.getName(), context.getPath()));
            }
            return new ProtocolMetaData().addContext(http);
        } catch (IOException | IllegalStateException failure) {
            throw new DeploymentException(failure.getMessage(), failure);
        }
    }

    @Override
    public void undeploy(Archive<?> war) {
        String path = Wars.contextPath(war);
        if (server().host().findChild(path) != null) {
            server().undeploy(path);
        }
    }

    /** Everything is in server.xml. */
    public static final class NoConfiguration implements ContainerConfiguration {
        @Override
        public void validate() {}
    }

    /** Runs the server around Arquillian's deployments, which have precedence 0. */
    public static final class PerClass {
        public void start(@Observes(precedence = 50) BeforeClass event) throws IOException, LifecycleException {
            Class<?> test = event.getTestClass().getJavaClass();
            ServerConfig config = Objects.requireNonNull(test.getAnnotation(ServerConfig.class), "@ServerConfig");
            try (InputStream xml = Objects.requireNonNull(test.getResourceAsStream(config.value()), config.value())) {
                server = TestServer.start(new String(xml.readAllBytes(), UTF_8));
            }
        }

        public void stop(@Observes(precedence = -50) AfterClass event) throws LifecycleException {
            TestServer running = server;
            server = null;
            if (running != null) {
                running.close();
            }
        }
    }

    /** Found through META-INF/services. */
    public static final class Extension implements LoadableExtension {
        @Override
        public void register(ExtensionBuilder builder) {
            builder.service(DeployableContainer.class, ArquillianTomcat.class).observer(PerClass.class);
        }
    }
}
