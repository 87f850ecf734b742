package io.surgepool.monitor;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What holds the busy threads.
 *
 * @param groups the busy threads by the application frame they are in, largest group first
 */
public record ThreadReport(List<Group> groups) {

    public ThreadReport {
        groups = List.copyOf(groups);
    }

    /**
     * Busy threads that are in the same method.
     *
     * @param frame the innermost frame outside the JDK and well-known libraries, such as {@code OrderDao.find}
     * @param threads how many threads are there
     * @param longest how long the oldest of their tasks has run
     * @param stack that task's stack, innermost frame first
     * @param application the context path of the requests that these threads run, or empty for other tasks
     * @param route their route, such as {@code GET /shop/orders/{id}}, or empty for other tasks
     */
    public record Group(
            String frame, int threads, Duration longest, List<String> stack, String application, String route) {

        public Group {
            stack = List.copyOf(stack);
        }

        /** Returns a line such as {@code 183 threads in OrderDao.find, longest 41 s}. */
        @Override
        public String toString() {
            return threads + (threads == 1 ? " thread in " : " threads in ") + frame
                    + (route.isEmpty() ? "" : " for " + route + " (application " + application + ")") + ", longest "
                    + (longest.toSeconds() >= 10 ? longest.toSeconds() + " s" : longest.toMillis() + " ms");
        }
    }

    /** Returns one line for each group. */
    @Override
    public String toString() {
        return groups.isEmpty()
                ? "no thread is busy"
                : groups.stream().map(Group::toString).collect(Collectors.joining(System.lineSeparator()));
    }
}
