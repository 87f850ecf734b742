package io.surgepool.it.support;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.apache.catalina.Globals;
import org.apache.catalina.startup.CatalinaBaseConfigurationSource;
import org.apache.tomcat.util.file.ConfigFileLoader;
import org.apache.tomcat.util.file.ConfigurationSource;

/** Tomcat keeps the first configuration source that a JVM gives it, so this one follows catalina.base. */
public final class CurrentBase implements ConfigurationSource {
    private CurrentBase() {}

    /** Call this before making any Tomcat by hand, or later servers in this JVM will not find their server.xml. */
    public static void set(Path base) {
        System.setProperty(Globals.CATALINA_BASE_PROP, base.toString());
        System.setProperty(Globals.CATALINA_HOME_PROP, base.toString());
        ConfigFileLoader.setSource(new CurrentBase());
    }

    @Override
    public Resource getResource(String name) throws IOException {
        return current().getResource(name);
    }

    @Override
    public URI getURI(String name) {
        return current().getURI(name);
    }

    private static ConfigurationSource current() {
        return new CatalinaBaseConfigurationSource(
                Path.of(System.getProperty(Globals.CATALINA_BASE_PROP)).toFile(), null);
    }
}
