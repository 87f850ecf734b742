package io.surgepool.bench.http;

import static io.surgepool.bench.http.LoadGenerator.H2LOAD;
import static io.surgepool.bench.http.LoadGenerator.PACED;
import static io.surgepool.bench.http.LoadGenerator.WRK;
import static io.surgepool.bench.http.LoadGenerator.WRK_TLS;
import static io.surgepool.bench.report.Target.NONE;
import static io.surgepool.bench.report.Target.atLeast;
import static io.surgepool.bench.report.Target.atMost;

import io.surgepool.bench.Shape;
import io.surgepool.bench.report.Target;
import java.util.List;

/** A shape of HTTP load. For the paced client, {@code connections} is the number of requests per second. */
record HttpShape(String name, String group, LoadGenerator client, String path, int connections, Targets targets)
        implements Shape {

    /** Targets, as ratios to stock. */
    record Targets(Target throughput, Target p99, Target cpu) {}

    private static final Target MAX_P99 = atMost(1.2);
    private static final Targets TINY_HANDLER = requireThroughput(1.5);
    private static final Targets NO_SLOWER = requireThroughput(1);
    private static final Targets LOW_CPU = new Targets(NONE, MAX_P99, atMost(1.1));
    private static final Targets WITHIN_3_PERCENT = new Targets(atLeast(0.97), NONE, NONE);
    private static final Targets EQUAL_THROUGHPUT = new Targets(atLeast(1), NONE, NONE);

    static final List<HttpShape> ALL = List.of(
            new HttpShape("tiny-1", "few", WRK, "/hello", 1, NO_SLOWER),
            new HttpShape("tiny-2", "few", WRK, "/hello", 2, requireThroughput(1.1)),
            new HttpShape("tiny-16", "many", WRK, "/hello", 16, TINY_HANDLER),
            new HttpShape("tiny-64", "many", WRK, "/hello", 64, TINY_HANDLER),
            new HttpShape("tiny-256", "many", WRK, "/hello", 256, TINY_HANDLER),
            new HttpShape("block-200", "blocking", WRK, "/block?1000", 200, requireThroughput(1.3)),
            new HttpShape("block-1000", "blocking", WRK, "/block?1000", 1000, EQUAL_THROUGHPUT),
            new HttpShape("compute-256", "compute", WRK, "/compute?80", 256, NO_SLOWER),
            new HttpShape("mixed-16", "compute", WRK, "/mixed?5000", 16, NO_SLOWER),
            new HttpShape("compute-23", "compute", WRK, "/compute?17", 23, NO_SLOWER),
            // Not to be tuned on: these show whether the gains carry over.
            new HttpShape("odd-tiny", "held-out", WRK, "/hello", 37, TINY_HANDLER),
            new HttpShape("odd-sleep", "held-out", WRK, "/block?2500", 150, NO_SLOWER),
            new HttpShape("odd-busy", "held-out", WRK, "/compute?9", 41, NO_SLOWER),
            new HttpShape("paced-1k", "paced", PACED, "/hello", 1000, LOW_CPU),
            new HttpShape("paced-10k", "paced", PACED, "/hello", 10_000, LOW_CPU),
            new HttpShape("paced-mixed", "paced", PACED, "/mixed?5000", 10_000, LOW_CPU),
            new HttpShape("listener", "features", WRK, "/hello", 64, WITHIN_3_PERCENT),
            new HttpShape("scrape", "features", WRK, "/hello", 64, WITHIN_3_PERCENT),
            new HttpShape("limits", "features", WRK, "/hello", 64, WITHIN_3_PERCENT),
            new HttpShape("partition", "features", WRK, "/hello", 64, WITHIN_3_PERCENT),
            // From here on, each brings new classes into code that the shapes above share.
            new HttpShape("rejections", "features", WRK, "/hello", 64, EQUAL_THROUGHPUT),
            new HttpShape("h2", "protocols", H2LOAD, "/hello", 8, requireThroughput(1.3)),
            new HttpShape("tls", "protocols", WRK_TLS, "/hello", 32, NO_SLOWER),
            new HttpShape("virtual-1ms", "virtual", WRK, "/block?1000", 256, NO_SLOWER),
            new HttpShape("virtual-10k", "virtual", WRK, "/block?100000", 10_000, EQUAL_THROUGHPUT),
            new HttpShape("mvc-json", "spring", WRK, "/orders/42", 64, new Targets(atLeast(1), MAX_P99, atMost(1))));

    private static Targets requireThroughput(double ratio) {
        return new Targets(atLeast(ratio), MAX_P99, NONE);
    }

    /** Returns whether the shape compares Boot with the starter, and without. */
    boolean isSpring() {
        return group.equals("spring");
    }

    boolean isVirtual() {
        return group.equals("virtual");
    }

    /** Returns whether the shape compares Surgepool with the feature that it names, and without. */
    boolean isFeature() {
        return group.equals("features");
    }

    /** Returns whether connecting takes so long that a trial must be longer. */
    boolean hasManyConnections() {
        return client != PACED && connections >= 1000;
    }

    @Override
    public String description() {
        return switch (client) {
                    case WRK -> connections + " connections";
                    case WRK_TLS -> connections + " TLS connections";
                    case H2LOAD -> connections + " HTTP/2 connections x " + LoadGenerator.STREAM_COUNT + " streams";
                    case PACED -> connections + " requests a second";
                }
                + " to " + path;
    }
}
