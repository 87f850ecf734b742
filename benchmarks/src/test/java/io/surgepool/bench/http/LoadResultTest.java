package io.surgepool.bench.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class LoadResultTest {
    private static final String WRK = """
              Thread Stats   Avg      Stdev     Max   +/- Stdev
                Latency     1.20ms    2.31ms   1.50s    99.00%
              Latency Distribution
                 50%  250.00us
                 90%    2.00ms
                 99%    1.25s
              4200 requests in 1.10s, 512.00KB read
            Requests/sec:   3818.18
            """;

    @Test
    void readsWrkInEachUnit() {
        assertThat(LoadResult.ofWrk(WRK)).isEqualTo(new LoadResult(4200, 3818.18, 0.25, 1250, 0));
        assertThat(LoadResult.ofWrk(WRK.replace("1.25s", "7.50ms")).p99()).isEqualTo(7.5);
    }

    @Test
    void addsUpWrkErrors() {
        String errors = "  Socket errors: connect 1, read 2, write 4, timeout 8\n  Non-2xx or 3xx responses: 16\n";
        assertThat(LoadResult.ofWrk(WRK + errors).errors()).isEqualTo(31);
    }

    @Test
    void readsH2loadAndItsLog() {
        String output = """
                finished in 1.00s, 3.00 req/s, 1.05KB/s
                requests: 4 total, 9 started, 4 done, 3 succeeded, 1 failed, 1 errored, 0 timeout
                req/s           :       0.37        0.38        0.38        0.01    75.00%
                """;
        List<String> log = List.of("17\t200\t9000", "18\t200\t500", "19\t200\t2000");
        assertThat(LoadResult.ofH2load(output, log)).isEqualTo(new LoadResult(3, 3, 2, 9, 1));
    }

    @Test
    void rejectsOutputWithNoResults() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LoadResult.ofWrk("unable to connect"))
                .withMessageContaining("unable to connect");
    }
}
