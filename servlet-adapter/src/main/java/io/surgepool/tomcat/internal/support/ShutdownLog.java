package io.surgepool.tomcat.internal.support;

import java.util.function.Consumer;
import org.apache.juli.logging.Log;
import org.apache.juli.logging.LogFactory;

/**
 * The log of a stopping server. On SIGTERM the JDK's default LogManager removes all handlers in a shutdown hook of its
 * own, so an embedding framework must redirect these lines to a logger that still works.
 */
public final class ShutdownLog {
    private static final Log LOG = LogFactory.getLog(ShutdownLog.class);

    private static volatile Consumer<String> infoSink = LOG::info;
    private static volatile Consumer<String> warnSink = LOG::warn;

    private ShutdownLog() {}

    /** Applies to the whole JVM. */
    public static void redirect(Consumer<String> info, Consumer<String> warn) {
        infoSink = info;
        warnSink = warn;
    }

    public static void info(String message) {
        infoSink.accept(message);
    }

    public static void warn(String message) {
        warnSink.accept(message);
    }
}
