package io.surgepool.tomcat.inject;

import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.CodeSource;
import java.util.Set;
import javax.naming.NamingException;
import org.apache.catalina.Globals;
import org.apache.catalina.WebResourceRoot;
import org.apache.catalina.WebResourceRoot.ResourceSetType;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Prepares each application for injection. Tomcat runs it before the initializers inside the WAR, such as Weld's. */
public final class InjectionInitializer implements ServletContainerInitializer {
    // Names, not class literals: this class must load where there is no CDI.
    private static final String CDI_API = "jakarta.enterprise.inject.spi.Extension";
    private static final String CDI_PACKAGE = "io.surgepool.tomcat.inject.cdi";
    private static final String CDI_DIRECTORY = CDI_PACKAGE.replace('.', '/');

    @Override
    public void onStartup(@Nullable Set<Class<?>> handledTypes, ServletContext application) throws ServletException {
        if (application.getAttribute(Globals.RESOURCES_ATTR) instanceof WebResourceRoot resources) {
            ClassLoader loader = application.getClassLoader();
            if (containsCdi(loader)) {
                mountExtension(resources, application);
            }
            try {
                ExecutorFactory.validateResources(resources.getContext());
            } catch (NamingException invalid) {
                throw new ServletException(invalid.getExplanation(), invalid);
            }
        }
    }

    private static boolean containsCdi(ClassLoader loader) {
        try {
            return loader.equals(Class.forName(CDI_API, false, loader).getClassLoader());
        } catch (ClassNotFoundException _) {
            return false;
        }
    }

    /**
     * A class in Tomcat's lib directory cannot link against the CDI inside a WAR. So the application's own class loader is
     * given the extension's class files, until it stops. It prefers the WAR's copy, if there is one.
     */
    private static void mountExtension(WebResourceRoot resources, ServletContext application) {
        ClassLoader loader = application.getClassLoader();
        String problem = resources.getContext() + " cannot @Inject Surgepool's executors, because ";
        try {
            if (!loader.equals(InjectionInitializer.class.getClassLoader())) {
                Path classes = extractExtensionClasses((File) application.getAttribute(ServletContext.TEMPDIR));
                resources.createWebResourceSet(
                        ResourceSetType.CLASSES_JAR,
                        "/WEB-INF/classes/" + CDI_DIRECTORY,
                        classes.toString(),
                        null,
                        "/");
            }
            Class.forName(CDI_PACKAGE + ".ExecutorExtension", false, loader);
        } catch (IOException | URISyntaxException failure) {
            getLog().warn(problem + "the CDI extension cannot be copied to its work directory", failure);
        } catch (ClassNotFoundException | LinkageError linkageFailure) {
            getLog().warn(problem + "its class loader asks Tomcat's first and CDI is only in the WAR. Remove"
                    + " delegate=\"true\", or use @Resource. (" + linkageFailure + ")");
        }
    }

    /** Unpacks them, since Tomcat's optional Bloom index misses entries of a jar that is mounted in part. */
    private static Path extractExtensionClasses(File workDirectory) throws IOException, URISyntaxException {
        CodeSource codeSource = InjectionInitializer.class.getProtectionDomain().getCodeSource();
        Path source = Path.of(codeSource.getLocation().toURI());
        if (Files.isDirectory(source)) {
            return source.resolve(CDI_DIRECTORY);
        }
        Path copy = Files.createDirectories(workDirectory.toPath().resolve("surgepool-cdi"));
        try (FileSystem jar = FileSystems.newFileSystem(source);
                DirectoryStream<Path> files = Files.newDirectoryStream(jar.getPath(CDI_DIRECTORY))) {
            for (Path file : files) {
                Files.copy(file, copy.resolve(file.getFileName().toString()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        return copy;
    }

    private static Log getLog() {
        return LogFactory.getLog(InjectionInitializer.class);
    }
}
