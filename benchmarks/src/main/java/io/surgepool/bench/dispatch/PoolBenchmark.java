package io.surgepool.bench.dispatch;

import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The parameters that {@link JmhRunner} gives every benchmark, and the pool that they describe. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields
public abstract class PoolBenchmark {
    @Param("surge")
    public String pool;

    @Param("200")
    public int threads;

    PoolFixture fixture;

    void startPool() throws Exception {
        fixture = PoolFixture.start(pool, threads);
    }
}
