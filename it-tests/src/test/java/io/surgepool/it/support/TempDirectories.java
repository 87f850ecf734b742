package io.surgepool.it.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Creates working directories under the build's target directory. */
public final class TempDirectories {
    private TempDirectories() {}

    public static Path create(String prefix) throws IOException {
        Path root = Files.createDirectories(Path.of(System.getProperty("it.tempDirectory", "target/temp")));
        return Files.createTempDirectory(root.toAbsolutePath(), prefix);
    }

    /** Creates a CATALINA_BASE that contains this server.xml. */
    static Path createCatalinaBase(String serverXml) throws IOException {
        ServerXml.requireLoopback(serverXml);
        Path base = create("base");
        for (String name : new String[] {"conf", "lib", "logs", "temp", "webapps"}) {
            Files.createDirectory(base.resolve(name));
        }
        Files.writeString(base.resolve("conf/server.xml"), serverXml);
        return base;
    }
}
