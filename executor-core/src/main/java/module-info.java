/** A thread pool for tasks that block. Start at {@link io.surgepool.SurgeExecutor}. */
// The modules named in qualified exports are built after this one, and Micrometer is an automatic module.
@SuppressWarnings({"module", "requires-automatic", "exports"})
module io.surgepool {
    requires static jdk.jfr;
    requires static micrometer.core;
    requires static org.jspecify;

    exports io.surgepool;
    exports io.surgepool.config;
    exports io.surgepool.micrometer;
    exports io.surgepool.monitor;
    exports io.surgepool.internal.admission to
            io.surgepool.tomcat;
    exports io.surgepool.internal.bridge to
            io.surgepool.tomcat;
    exports io.surgepool.internal.route to
            io.surgepool.tomcat,
            io.surgepool.spring;
    exports io.surgepool.internal.util to
            io.surgepool.tomcat,
            io.surgepool.spring;
}
