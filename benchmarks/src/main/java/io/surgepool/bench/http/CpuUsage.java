package io.surgepool.bench.http;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The CPU usage of threads, from the Linux scheduler statistics. The process's own CPU time would come in steps of 10 ms,
 * and would include the JIT compiler and the measuring thread.
 *
 * @param switches how often they were put on a core
 */
record CpuUsage(long cpuNanos, long switches) {
    private static final CpuUsage ZERO = new CpuUsage(0, 0);

    /** Reads each live thread but the caller and the compilers. */
    static Map<String, CpuUsage> ofThreads() throws IOException {
        Map<String, CpuUsage> threads = new HashMap<>();
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path task : tasks) {
                try {
                    if (!Files.readString(task.resolve("comm")).contains("CompilerThre")) {
                        String[] fields = Files.readString(task.resolve("schedstat"))
                                .strip()
                                .split(" ", -1);
                        threads.put(
                                getThreadId(task), new CpuUsage(Long.parseLong(fields[0]), Long.parseLong(fields[2])));
                    }
                } catch (IOException _) {
                    // The thread has ended since the listing.
                }
            }
        }
        threads.remove(getThreadId(Files.readSymbolicLink(Path.of("/proc/thread-self"))));
        return threads;
    }

    static CpuUsage since(Map<String, CpuUsage> before) throws IOException {
        long cpuNanos = 0;
        long switches = 0;
        for (Map.Entry<String, CpuUsage> thread : ofThreads().entrySet()) {
            CpuUsage earlier = before.getOrDefault(thread.getKey(), ZERO);
            cpuNanos += thread.getValue().cpuNanos - earlier.cpuNanos;
            switches += thread.getValue().switches - earlier.switches;
        }
        return new CpuUsage(cpuNanos, switches);
    }

    private static String getThreadId(Path task) {
        return task.getFileName().toString();
    }
}
