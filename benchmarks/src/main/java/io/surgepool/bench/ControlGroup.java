package io.surgepool.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a suite under the CPU quota of a Linux control group, and its load generators outside it. */
public final class ControlGroup {
    private static final String DIRECTORY_PROPERTY = "bench.cgroup";

    private ControlGroup() {}

    /** Returns a command that starts the JVM of {@code command} in the group, so that it sizes itself by the quota. */
    static List<String> runJvmInside(Path directory, List<String> command) {
        List<String> jvm = new ArrayList<>(command);
        jvm.add(1, "-D" + DIRECTORY_PROPERTY + "=" + directory.toAbsolutePath());
        return joinGroup(directory, jvm);
    }

    /** Returns a command that runs in the parent of this JVM's group. A throttled client would hide the stalls. */
    public static List<String> runOutside(List<String> command) {
        String directory = System.getProperty(DIRECTORY_PROPERTY);
        return directory != null ? joinGroup(Path.of(directory, ".."), command) : command;
    }

    private static List<String> joinGroup(Path directory, List<String> command) {
        List<String> wrapped = new ArrayList<>(List.of(
                "sh",
                "-c",
                "echo $$ > \"$0\" && exec \"$@\"",
                directory.resolve("cgroup.procs").toString()));
        wrapped.addAll(command);
        return wrapped;
    }
}
