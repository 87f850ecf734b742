package io.surgepool.tomcat.internal.route;

import io.surgepool.internal.route.PathConstants;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.WebResource;
import org.apache.catalina.WebResourceRoot;
import org.apache.catalina.Wrapper;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;

/** Reads an application's {@link PathConstants} once, in the background, when it first needs a learned template. */
final class ConstantScanner {
    private static final Log LOG = LogFactory.getLog(ConstantScanner.class);
    private static final int MAX_FILES_PER_SOURCE = 20_000;
    private static final String CLASSES_DIRECTORY = "/WEB-INF/classes/";

    private final Context context;
    private final PathConstants constants;
    private final AtomicBoolean started = new AtomicBoolean();

    private interface Source {
        void read() throws IOException, ClassNotFoundException, URISyntaxException;
    }

    ConstantScanner(Context context, PathConstants constants) {
        this.context = context;
        this.constants = constants;
    }

    void ensureStarted() {
        if (!started.get() && started.compareAndSet(false, true)) {
            // A virtual thread would occupy a carrier that the overflow threads need.
            Thread.ofPlatform()
                    .daemon()
                    .name("surgepool-route-scanner")
                    .inheritInheritableThreadLocals(false)
                    .start(this::scanApplication);
        }
    }

    private void scanApplication() {
        PathConstants.Collector collector = new PathConstants.Collector();
        Set<Path> locations = new LinkedHashSet<>();
        for (Container servlet : context.findChildren()) {
            readSource(() -> scanServlet((Wrapper) servlet, collector, locations));
        }
        readSource(() -> {
            if (!scanWebResources(context.getResources(), collector)) {
                // An embedded application's own classes come first.
                locations.add(Path.of(System.getProperty("java.class.path").split(File.pathSeparator, -1)[0]));
            }
        });
        locations.forEach(location -> readSource(() -> scanLocation(location, collector)));
        constants.replace(collector);
    }

    /** A failure only hides names, and is normal if the application stops meanwhile. */
    private void readSource(Source source) {
        try {
            source.read();
        } catch (IOException | ClassNotFoundException | URISyntaxException | RuntimeException | LinkageError e) {
            LOG.debug("Cannot read the path constants of " + context, e);
        }
    }

    private void scanServlet(Wrapper servlet, PathConstants.Collector collector, Set<Path> locations)
            throws IOException, ClassNotFoundException, URISyntaxException {
        Stream.of(servlet.findMappings()).forEach(collector::addPath);
        String className = servlet.getServletClass();
        if (className == null
                || className.startsWith("org.apache.catalina.")
                || className.startsWith("org.apache.jasper.")) {
            return;
        }
        Object instance = servlet.getServlet();
        Class<?> type = instance != null
                ? instance.getClass()
                : Class.forName(className, false, context.getLoader().getClassLoader());
        try (InputStream input = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (input != null) {
                collector.addClass(input.readAllBytes(), true);
            }
        }
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (source != null && source.getLocation() != null) {
            locations.add(Path.of(source.getLocation().toURI()));
        }
    }

    /** Reads the classes of a WAR and the names of its JSPs. Returns whether it has a classes directory. */
    private static boolean scanWebResources(WebResourceRoot resources, PathConstants.Collector collector)
            throws IOException {
        for (String root : List.of(CLASSES_DIRECTORY, "/")) {
            Queue<String> directories = new ArrayDeque<>(List.of(root));
            int fileCount = 0;
            while (!directories.isEmpty() && fileCount < MAX_FILES_PER_SOURCE) {
                Set<String> paths = resources.listWebAppPaths(directories.remove());
                for (String path : paths == null ? Set.<String>of() : paths) {
                    fileCount++;
                    if (path.endsWith("/") && !path.equals("/WEB-INF/")) {
                        directories.add(path);
                    } else if (path.endsWith(".jsp") || path.endsWith(".jspx") || path.endsWith(".xhtml")) {
                        collector.addPath(path);
                    } else if (path.endsWith(".class") && root.equals(CLASSES_DIRECTORY)) {
                        scanClassResource(resources.getResource(path), collector);
                    }
                }
            }
        }
        return resources.list(CLASSES_DIRECTORY).length > 0;
    }

    private static void scanClassResource(WebResource resource, PathConstants.Collector collector) throws IOException {
        try (InputStream input = resource.getInputStream()) {
            collector.addClass(input.readAllBytes(), false);
        }
    }

    private static void scanLocation(Path location, PathConstants.Collector collector) throws IOException {
        if (location.toString().isEmpty()) {
            return;
        }
        if (Files.isDirectory(location)) {
            scanDirectory(location, collector);
        } else {
            try (FileSystem archive = FileSystems.newFileSystem(location)) {
                scanDirectory(archive.getPath("/"), collector);
            }
        }
    }

    private static void scanDirectory(Path directory, PathConstants.Collector collector) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.limit(MAX_FILES_PER_SOURCE).toList()) {
                if (file.toString().endsWith(".class")) {
                    collector.addClass(Files.readAllBytes(file), false);
                }
            }
        }
    }
}
