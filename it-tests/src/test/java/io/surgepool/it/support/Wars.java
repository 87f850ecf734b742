package io.surgepool.it.support;

import java.io.File;
import java.nio.file.Path;
import org.apache.catalina.util.ContextName;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** Builds WARs, and finds the jars that the build provides for them. */
public final class Wars {
    private Wars() {}

    /** A WAR of these classes and their nested ones. Servlets map themselves with {@code @WebServlet}. */
    public static WebArchive of(String fileName, Class<?>... classes) {
        return ShrinkWrap.create(WebArchive.class, fileName).addClasses(classes);
    }

    /** Adds Weld and a beans.xml. Weld does not start for an empty one unless it finds an annotated bean. */
    public static WebArchive withCdi(WebArchive war) {
        var beans = "<beans xmlns='https://jakarta.ee/xml/ns/jakartaee' version='4.0' bean-discovery-mode='all'/>";
        return war.addAsLibrary(weldJar()).addAsWebInfResource(new StringAsset(beans), "beans.xml");
    }

    /** Weld with its APIs, for the Tomcat line under test. It is not on the server's class path. */
    public static File weldJar() {
        return findBuildOutput("it.weld");
    }

    /** The jar that operators copy to Tomcat's lib directory. */
    public static File surgepoolJar() {
        return findBuildOutput("it.surgepool");
    }

    static File findBuildOutput(String property) {
        var file = new File(System.getProperty(property, property));
        if (!file.exists()) {
            throw new IllegalStateException(file + " is missing: run 'mvn verify -pl it-tests -am'");
        }
        return file;
    }

    static String contextPath(Archive<?> war) {
        return new ContextName(war.getName(), true).getPath();
    }

    static Path write(Archive<?> war, Path directory) {
        Path file = directory.resolve(war.getName());
        war.as(ZipExporter.class).exportTo(file.toFile());
        return file;
    }
}
