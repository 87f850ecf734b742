package io.surgepool.it.executor;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Settings;
import io.surgepool.it.support.LogCapture;
import io.surgepool.it.support.ThreadServlet;
import io.surgepool.it.support.Wars;
import io.surgepool.tomcat.Surgepool;
import io.surgepool.tomcat.internal.coyote.TomcatMember;
import jakarta.annotation.PostConstruct;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.instruction.ConstantInstruction;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.util.ServerInfo;
import org.apache.catalina.webresources.TomcatURLStreamHandlerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a Tomcat that lacks a reflected member, the server starts and serves, with one warning. */
class UnsupportedTomcatTest {
    /** Runs in the class loader of the changed Tomcat. */
    public static final class EmbeddedServer implements Function<String, Integer> {
        @Override
        public Integer apply(String baseDirectory) {
            // The JVM accepts one such factory, and the Tomcat of the other tests needs it.
            TomcatURLStreamHandlerFactory.disable();
            var tomcat = new Tomcat();
            tomcat.setBaseDir(baseDirectory);
            tomcat.setPort(0);
            tomcat.getConnector().setProperty("address", "127.0.0.1");
            Surgepool.install(tomcat, Settings.defaults().with("maxQueueWait", "1m"));
            Tomcat.addServlet(tomcat.addContext("", null), "test", new ThreadServlet())
                    .addMapping("/");
            try {
                tomcat.start();
                try {
                    URI uri = URI.create(
                            "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/");
                    return ((HttpURLConnection) uri.toURL().openConnection(java.net.Proxy.NO_PROXY)).getResponseCode();
                } finally {
                    tomcat.stop();
                    tomcat.destroy();
                }
            } catch (IOException | LifecycleException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Test
    void supportedTomcatHasEveryMember() {
        assertThat(TomcatMember.Feature.values()).allMatch(TomcatMember.Feature::isAvailable);
    }

    @ParameterizedTest
    @CsvSource({
        "SOCKET_TASK_SOCKET, overflow threads",
        "HTTP11_KEEP_ALIVE, request admission",
        "HTTP2_OVERHEAD_COUNT, HTTP/2 uploads",
        "ENDPOINT_BIND_STATE, closing the port"
    })
    void serverRunsWithOneWarning(TomcatMember missing, String feature, @TempDir Path base) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        try (var log = new LogCapture();
                var loader = new RenamingLoader(missing)) {
            thread.setContextClassLoader(loader);
            @SuppressWarnings("unchecked")
            var server = (Function<String, Integer>) loader.loadClass(EmbeddedServer.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(server.apply(base.toString())).isEqualTo(200);

            assertThat(log.findLines(" lacks "))
                    .singleElement()
                    .asString()
                    .startsWith("WARNING")
                    .contains(ServerInfo.getServerInfo(), missing + "Missing", feature);
            assertThat(log.findLines("SEVERE")).isEmpty();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    /** Loads Tomcat and Surgepool again, as if a release had renamed one field. */
    private static final class RenamingLoader extends URLClassLoader {
        private final TomcatMember renamed;

        RenamingLoader(TomcatMember renamed) throws IOException {
            super(
                    new URL[] {
                        Wars.surgepoolJar().toURI().toURL(),
                        getLocation(Lifecycle.class),
                        getLocation(PostConstruct.class),
                        getLocation(EmbeddedServer.class)
                    },
                    ClassLoader.getPlatformClassLoader());
            this.renamed = renamed;
        }

        private static URL getLocation(Class<?> type) {
            return type.getProtectionDomain().getCodeSource().getLocation();
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!name.equals(TomcatMember.class.getName())) {
                return super.findClass(name);
            }
            // Changing the name that Surgepool looks for has the same effect, and leaves Tomcat's classes linkable.
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = ClassFile.of()
                        .transformClass(
                                ClassFile.of().parse(in.readAllBytes()),
                                ClassTransform.transformingMethodBodies((builder, element) -> {
                                    if (element instanceof ConstantInstruction constant
                                            && constant.constantValue().equals(renamed.getMemberName())) {
                                        builder.loadConstant(renamed.getMemberName() + "Missing");
                                    } else {
                                        builder.with(element);
                                    }
                                }));
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
