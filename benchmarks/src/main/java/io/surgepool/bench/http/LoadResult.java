package io.surgepool.bench.http;

import io.surgepool.bench.report.TrialResults;
import io.surgepool.bench.server.RequestLog;
import io.surgepool.bench.server.RequestResult;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The result of a load generator for one trial. Latencies are in milliseconds.
 *
 * @param errors requests that failed, timed out or got a status of 400 or more
 */
record LoadResult(long requests, double perSecond, double p50, double p99, long errors) {

    /** Reads what {@code wrk --latency} printed. */
    static LoadResult ofWrk(String output) {
        long errors = Pattern.compile("(?:connect|read|write|timeout|3xx responses:) (\\d+)")
                .matcher(output)
                .results()
                .mapToLong(count -> Long.parseLong(count.group(1)))
                .sum();
        return new LoadResult(
                (long) parseNumber("(\\d+) requests in", output),
                parseNumber("Requests/sec: +([\\d.]+)", output),
                parseWrkMillis(50, output),
                parseWrkMillis(99, output),
                errors);
    }

    /** Reads what h2load printed, and its log: a line per request, with the microseconds in the third column. */
    static LoadResult ofH2load(String output, List<String> log) {
        List<Double> millis = log.stream()
                .map(line -> Long.parseLong(line.split("\t", -1)[2]) / 1e3)
                .toList();
        return new LoadResult(
                (long) parseNumber("(\\d+) succeeded", output),
                parseNumber("([\\d.]+) req/s", output),
                TrialResults.computePercentile(millis.stream().mapToDouble(Double::doubleValue), 0.5),
                TrialResults.computePercentile(millis.stream().mapToDouble(Double::doubleValue), 0.99),
                (long) parseNumber("(\\d+) failed", output));
    }

    static LoadResult of(RequestLog log, double seconds) {
        long servedCount = log.count(RequestResult::isServed);
        return new LoadResult(
                servedCount,
                servedCount / seconds,
                log.computeServedLatencyMillis(0.5),
                log.computeServedLatencyMillis(0.99),
                log.results().size() - servedCount);
    }

    private static double parseWrkMillis(int percentile, String output) {
        Matcher latency = findMatch("(?m)^ +" + percentile + "% +([\\d.]+)(us|ms|s)", output);
        return Double.parseDouble(latency.group(1))
                * switch (latency.group(2)) {
                    case "us" -> 1e-3;
                    case "ms" -> 1;
                    default -> 1e3;
                };
    }

    private static double parseNumber(String regex, String output) {
        return Double.parseDouble(findMatch(regex, output).group(1));
    }

    private static Matcher findMatch(String regex, String output) {
        Matcher matcher = Pattern.compile(regex).matcher(output);
        if (!matcher.find()) {
            throw new IllegalArgumentException("Expected " + regex + " in: " + output);
        }
        return matcher;
    }
}
