package io.surgepool.bench.incident;

import io.surgepool.SurgeExecutor;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.tomcat.SharedExecutor;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The Tomcat distribution that the build unpacks, with {@code quote.war} and {@code catalog.war}. */
final class StandaloneTomcat {
    private static final String WEB_XML = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <servlet><servlet-name>incident</servlet-name><servlet-class>%s</servlet-class></servlet>
              <servlet-mapping><servlet-name>incident</servlet-name><url-pattern>/*</url-pattern></servlet-mapping>
            </web-app>
            """.formatted(IncidentServlet.class.getName());

    private StandaloneTomcat() {}

    /** Fills {@code baseDirectory} as {@code CATALINA_BASE}, and returns the process that runs it. */
    static ProcessBuilder prepareProcess(Path baseDirectory, int port, String pool)
            throws IOException, URISyntaxException {
        Path homeDirectory = findHomeDirectory();
        for (String name : List.of("conf", "lib", "webapps", "temp")) {
            Files.createDirectory(baseDirectory.resolve(name));
        }
        for (String file : List.of("conf/web.xml", "conf/catalina.properties")) {
            Files.copy(homeDirectory.resolve(file), baseDirectory.resolve(file));
        }
        for (Path jar : List.of(getJarPath(SurgeExecutor.class), getJarPath(SharedExecutor.class))) {
            Files.copy(jar, baseDirectory.resolve("lib").resolve(jar.getFileName()));
        }
        boolean isSurgepool = pool.equals(LocalServer.SURGE);
        Files.writeString(baseDirectory.resolve("conf/server.xml"), """
            <Server port="-1">
              %s
              <Service name="Catalina">
                <Executor className="%s" name="web"/>
                <Connector address="%s" port="%d" executor="web" acceptCount="%d" maxKeepAliveRequests="-1"/>
                <Engine name="Catalina" defaultHost="localhost">
                  <Host name="localhost" appBase="webapps"/>
                </Engine>
              </Service>
            </Server>
            """.formatted(
                isSurgepool ? "<Listener className=\"io.surgepool.tomcat.SurgeListener\"/>" : "",
                isSurgepool ? SharedExecutor.class.getName() : "org.apache.catalina.core.StandardThreadExecutor",
                EmbeddedServer.HOST,
                port,
                EmbeddedServer.ACCEPT_COUNT));
        writeWar(baseDirectory.resolve("webapps/quote.war"));
        writeWar(baseDirectory.resolve("webapps/catalog.war"));
        ProcessBuilder builder = new ProcessBuilder(
                "sh", homeDirectory.resolve("bin/catalina.sh").toString(), "run");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("CATALINA_HOME", homeDirectory.toString());
        builder.environment().put("CATALINA_BASE", baseDirectory.toString());
        builder.environment().put("CATALINA_OPTS", "-Xmx1g");
        return builder;
    }

    private static Path findHomeDirectory() throws IOException, URISyntaxException {
        Path jarPath = getJarPath(StandaloneTomcat.class);
        try (JarFile jar = new JarFile(jarPath.toFile())) {
            String version = jar.getManifest().getMainAttributes().getValue("Tomcat-Distribution-Version");
            return jarPath.resolveSibling("apache-tomcat-" + version);
        }
    }

    private static Path getJarPath(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private static void writeWar(Path file) throws IOException {
        String classFile = "/" + IncidentServlet.class.getName().replace('.', '/') + ".class";
        try (ZipOutputStream war = new ZipOutputStream(Files.newOutputStream(file));
                InputStream servlet = Objects.requireNonNull(IncidentServlet.class.getResourceAsStream(classFile))) {
            war.putNextEntry(new ZipEntry("WEB-INF/web.xml"));
            war.write(WEB_XML.getBytes(StandardCharsets.UTF_8));
            war.putNextEntry(new ZipEntry("WEB-INF/classes" + classFile));
            servlet.transferTo(war);
        }
    }
}
