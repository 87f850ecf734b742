package io.surgepool.bench.incident;

import java.io.IOException;
import org.apache.catalina.LifecycleException;

/** A started server on loopback. */
interface IncidentServer extends AutoCloseable {
    int getPort();

    @Override
    void close() throws IOException, LifecycleException;
}
