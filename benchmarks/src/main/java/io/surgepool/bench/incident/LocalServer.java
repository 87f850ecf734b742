package io.surgepool.bench.incident;

import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import io.surgepool.bench.server.EmbeddedServer;
import io.surgepool.tomcat.SharedExecutor;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Map;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

/** An embedded Tomcat with the {@link IncidentServlet} on {@code /*}, and one of the pools. */
final class LocalServer implements IncidentServer {
    static final String SURGE = "surge";
    static final String STOCK = "stock";
    static final List<String> EXECUTORS = List.of(SURGE, STOCK);
    static final List<String> ALL_POOLS = List.of(SURGE, STOCK, "gradient2", "vegas", "bulkhead");
    static final int DEFAULT_THREAD_COUNT = 200;

    final EmbeddedServer tomcat;
    private final IncidentServlet servlet = new IncidentServlet();

    LocalServer(String pool, int maxThreads, int bulkheadSize) {
        tomcat = new EmbeddedServer(
                pool.equals(SURGE) ? new SharedExecutor() : new StandardThreadExecutor(),
                maxThreads == DEFAULT_THREAD_COUNT ? Map.of() : Map.of("maxThreads", maxThreads, "minSpareThreads", 4));
        Tomcat.addServlet(tomcat.getContext(), "incident", servlet);
        tomcat.getContext().addServletMappingDecoded("/*", "incident");
        switch (pool) {
            case "gradient2" -> addFilter(LimiterFilters.createNetflixFilter(Gradient2Limit.newDefault()));
            case "vegas" -> addFilter(LimiterFilters.createNetflixFilter(VegasLimit.newDefault()));
            case "bulkhead" -> addFilter(LimiterFilters.createBulkheadFilter(bulkheadSize));
            default -> {}
        }
    }

    /** Arguments: the port, the pool and the bulkhead's size. */
    public static void main(String[] args) throws Exception {
        LocalServer server = new LocalServer(args[1], DEFAULT_THREAD_COUNT, Integer.parseInt(args[2]));
        server.tomcat.getConnector().setPort(Integer.parseInt(args[0]));
        server.start();
        Thread.currentThread().join();
    }

    private void addFilter(Filter filter) {
        FilterDef definition = new FilterDef();
        definition.setFilterName("limiter");
        definition.setFilter(filter);
        tomcat.getContext().addFilterDef(definition);
        FilterMap mapping = new FilterMap();
        mapping.setFilterName("limiter");
        mapping.addURLPatternDecoded("/*");
        tomcat.getContext().addFilterMap(mapping);
    }

    LocalServer start() throws LifecycleException {
        tomcat.start();
        return this;
    }

    @Override
    public int getPort() {
        return tomcat.getConnector().getLocalPort();
    }

    @Override
    public void close() throws LifecycleException {
        servlet.releaseRequests();
        tomcat.close();
    }
}
