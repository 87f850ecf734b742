package io.surgepool.it.support;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.catalina.startup.ExpandWar;
import org.jboss.shrinkwrap.api.Archive;

/** Tomcat's real distribution in a child process, run by catalina.sh with surgepool-tomcat.jar in its lib directory. */
public final class Distribution implements AutoCloseable {
    private static final Duration PROCESS_TIMEOUT = Duration.ofMinutes(2);
    private static final Pattern CONNECTOR = Pattern.compile("Starting ProtocolHandler \\[\"(\\w+)-.*-(\\d+)\"]");

    private final Path base;
    private final Process process;

    private Distribution(String command, String serverXml, Archive<?>... wars) throws IOException {
        Path home = Wars.findBuildOutput("it.distribution").toPath();
        base = TempDirectories.createCatalinaBase(serverXml);
        for (String name : List.of("catalina.properties", "context.xml", "logging.properties", "web.xml")) {
            Files.copy(home.resolve("conf").resolve(name), base.resolve("conf").resolve(name));
        }
        Files.copy(Wars.surgepoolJar().toPath(), base.resolve("lib/surgepool-tomcat.jar"));
        for (Archive<?> war : wars) {
            Wars.write(war, base.resolve("webapps"));
        }
        var builder = new ProcessBuilder("sh", home.resolve("bin/catalina.sh").toString(), command)
                .redirectErrorStream(true)
                .redirectOutput(base.resolve("console.log").toFile());
        builder.environment().put("CATALINA_HOME", home.toString());
        builder.environment().put("CATALINA_BASE", base.toString());
        builder.environment().put("JRE_HOME", System.getProperty("java.home"));
        builder.environment()
                .put(
                        "CATALINA_OPTS",
                        "-Xmx256m -XX:TieredStopAtLevel=1 -Duser.language=en -Dio.surgepool.suspendEveryRequest="
                                + Boolean.getBoolean("io.surgepool.suspendEveryRequest"));
        process = builder.start();
    }

    /** Returns once Tomcat has started or has exited: {@link #isAlive()} tells which. */
    public static Distribution launch(String serverXml, Archive<?>... wars) throws IOException {
        var tomcat = new Distribution("run", serverXml, wars);
        try {
            await().atMost(PROCESS_TIMEOUT)
                    .until(() -> !tomcat.isAlive() || tomcat.log().contains("Server startup in"));
            return tomcat;
        } catch (RuntimeException failure) {
            tomcat.close();
            throw failure;
        }
    }

    /** Starts {@code catalina.sh configtest}. {@link #awaitExit} returns its result. */
    public static Distribution runConfigTest(String serverXml) throws IOException {
        return new Distribution("configtest", serverXml);
    }

    /** Like {@link #launch}, but throws with the log if Tomcat exits. */
    public static Distribution start(String serverXml, Archive<?>... wars) throws IOException {
        Distribution tomcat = launch(serverXml, wars);
        if (!tomcat.isAlive()) {
            try (tomcat) {
                throw new IllegalStateException("Tomcat did not start:\n" + tomcat.log());
            }
        }
        return tomcat;
    }

    /** Connectors count from 0, in the order of server.xml. */
    public int port(int connector) throws IOException {
        return Integer.parseInt(findStartMessage(connector).group(2));
    }

    public URI uri(String path) throws IOException {
        return uri(0, path);
    }

    public URI uri(int connector, String path) throws IOException {
        return URI.create(findStartMessage(connector).group(1) + "://127.0.0.1:" + port(connector) + path);
    }

    private MatchResult findStartMessage(int connector) throws IOException {
        return CONNECTOR.matcher(log()).results().toList().get(connector);
    }

    /** The console's output so far. */
    public String log() throws IOException {
        return Files.readString(base.resolve("console.log"));
    }

    public Path base() {
        return base;
    }

    public long getPid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Sends SIGTERM and returns at once. */
    public void sendSigterm() {
        process.destroy();
    }

    public int awaitExit() throws InterruptedException, IOException {
        if (!process.waitFor(PROCESS_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
            throw new IllegalStateException("Tomcat is still running:\n" + log());
        }
        return process.exitValue();
    }

    /** Kills the process, and copies its log to the test's output. */
    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        System.out.println(log());
        ExpandWar.delete(base.toFile());
    }
}
