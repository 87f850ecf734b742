package io.surgepool.bench.incident;

import io.surgepool.bench.Shape;
import java.util.List;

/**
 * A shape of the incidents suite.
 *
 * @param concurrent whether the load is light enough for all pools to run at the same time
 */
record Incident(
        String name, String group, String description, List<String> pools, boolean concurrent, TrialFactory trials)
        implements Shape {

    interface TrialFactory {
        /** Starts the server of {@code pool}. */
        Trial createTrial(String pool) throws Exception;
    }

    record Trial(IncidentServer server, Workload workload) {}

    interface Workload {
        /** Loads the server with an incident that lasts {@code seconds}. */
        List<Measurement> measure(LoadDriver driver, double seconds) throws Exception;
    }
}
