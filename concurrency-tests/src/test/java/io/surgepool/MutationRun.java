package io.surgepool;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Applies each {@link Mutation} to a scratch copy of its class, and demands that Fray then fails the named test. */
public final class MutationRun {
    private static final Path SOURCES = Path.of("../executor-core/src/main/java/io/surgepool");
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Pattern FRAY_FAILURE = Pattern.compile("Error found at iter: (\\d+)");
    private static final int TIMEOUT_MINUTES = 10;
    private static final ThreadLocal<Integer> CORE = ThreadLocal.withInitial(new AtomicInteger()::getAndIncrement);

    private MutationRun() {}

    /** Takes an optional text, and then tries only the mutations whose class or description holds it. */
    public static void main(String[] args) throws IOException, InterruptedException {
        List<Mutation> all = Mutation.parseRows(Files.readAllLines(Path.of("mutations.tsv")));
        ExecutorService executor =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        List<Mutation> chosen = all.stream()
                .filter(mutation -> mutation.toString().contains(String.join(" ", args)))
                .toList();
        List<Future<String>> results = new ArrayList<>();
        for (Mutation mutation : chosen) {
            Callable<String> runMutant = () -> runMutant(mutation, Path.of("target/mutants/" + all.indexOf(mutation)));
            results.add(executor.submit(runMutant));
        }
        executor.shutdown();
        int caught = 0;
        for (int i = 0; i < chosen.size(); i++) {
            try {
                System.out.println(
                        "caught  " + chosen.get(i) + " (run " + results.get(i).get() + ")");
                caught++;
            } catch (ExecutionException e) {
                System.out.println(
                        "FAILED  " + chosen.get(i) + ": " + e.getCause().getMessage());
            }
        }
        System.out.println(caught + " of " + chosen.size() + " mutations caught");
        System.exit(caught > 0 && caught == chosen.size() ? 0 : 1);
    }

    /** Returns the number of the run that caught the mutation. */
    private static String runMutant(Mutation mutation, Path directory) throws IOException, InterruptedException {
        Path classes = compile(mutation, directory);
        Path log = directory.resolve("log");
        ProcessBuilder command = new ProcessBuilder(
                "target/fray/bin/java",
                "-D" + Explorer.EXIT_ON_FAILURE + "=true",
                "-cp",
                classes + File.pathSeparator + CLASS_PATH,
                SingleTestLauncher.class.getName(),
                mutation.test());
        command.environment().put("FRAY_CORE", CORE.get().toString());
        Process test =
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        if (!test.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES)) {
            test.destroyForcibly();
            throw new IllegalStateException("the test hung; see " + log);
        }
        Matcher finding = FRAY_FAILURE.matcher(Files.readString(log));
        if (!finding.find()) {
            throw new IllegalStateException(
                    test.exitValue() == 0 ? "it survived " + mutation.test() : "the test broke; see " + log);
        }
        return finding.group(1);
    }

    private static Path compile(Mutation mutation, Path directory) throws IOException {
        String file = mutation.className() + ".java";
        Path source = Files.createDirectories(directory).resolve(file);
        Files.writeString(source, mutation.applyTo(Files.readString(findSource(file))));
        Path classes = Files.createTempDirectory(directory, "classes");
        String[] arguments = {
            "-proc:none", "-encoding", "UTF-8", "-cp", CLASS_PATH, "-d", classes.toString(), source.toString()
        };
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) {
            throw new IllegalStateException(source + " does not compile");
        }
        return classes;
    }

    private static Path findSource(String fileName) throws IOException {
        try (Stream<Path> paths = Files.walk(SOURCES)) {
            return paths.filter(path -> path.endsWith(fileName))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("no " + fileName + " under " + SOURCES));
        }
    }

    /** Calls one test method, without the start-up time of a JUnit launcher. */
    public static final class SingleTestLauncher {
        private SingleTestLauncher() {}

        public static void main(String[] args) throws ReflectiveOperationException {
            String[] name = args[0].split("#", 2);
            Class<?> type = Class.forName(MutationRun.class.getPackageName() + "." + name[0]);
            type.getDeclaredMethod(name[1]).invoke(type.getDeclaredConstructor().newInstance());
        }
    }
}
