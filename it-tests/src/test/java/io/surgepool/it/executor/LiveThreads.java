package io.surgepool.it.executor;

import java.util.List;

/** Finds the JVM's platform threads. */
final class LiveThreads {
    private LiveThreads() {}

    static List<Thread> findByName(String pattern) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches(pattern))
                .toList();
    }
}
