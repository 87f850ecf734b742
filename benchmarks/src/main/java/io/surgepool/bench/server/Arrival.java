package io.surgepool.bench.server;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A request to send.
 *
 * @param seconds when to send it, from the start of the run
 */
public record Arrival(double seconds, String uri) {

    public static List<Arrival> createEvenlySpaced(
            String uri, double startSeconds, double endSeconds, double perSecond) {
        return IntStream.range(0, (int) Math.round((endSeconds - startSeconds) * perSecond))
                .mapToObj(index -> new Arrival(startSeconds + index / perSecond, uri))
                .toList();
    }

    /** Each request replaces {@code {id}} in {@code uri} with a random number. */
    public static List<Arrival> createPoisson(
            RandomGenerator random, String uri, double startSeconds, double endSeconds, double perSecond) {
        List<Arrival> arrivals = new ArrayList<>();
        double seconds = startSeconds + random.nextExponential() / perSecond;
        while (seconds < endSeconds) {
            arrivals.add(new Arrival(seconds, uri.replace("{id}", String.valueOf(random.nextInt(1_000_000)))));
            seconds += random.nextExponential() / perSecond;
        }
        return arrivals;
    }
}
