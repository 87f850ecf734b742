package io.surgepool.bench.incident;

import io.surgepool.bench.SystemUtilities;
import io.surgepool.bench.server.EmbeddedServer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.catalina.startup.ExpandWar;
import org.jspecify.annotations.Nullable;

/** A temporary PostgreSQL cluster on loopback, from Debian's package, which is installed if it is missing. */
final class PostgresServer implements Closeable {
    private static final Path INSTALL_DIRECTORY = Path.of("/usr/lib/postgresql");
    /** PostgreSQL does not run as root. */
    private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));

    private final int port = SystemUtilities.findFreePort();
    private final String password = UUID.randomUUID().toString();
    private final Path directory = Files.createTempDirectory("surgepool-postgres");
    private @Nullable Process process;

    private PostgresServer() throws IOException {}

    static PostgresServer start() throws IOException, InterruptedException {
        if (!Files.isDirectory(INSTALL_DIRECTORY)) {
            SystemUtilities.runCommand(List.of("apt-get", "update"));
            SystemUtilities.runCommand(List.of(
                    "env",
                    "DEBIAN_FRONTEND=noninteractive",
                    "apt-get",
                    "install",
                    "-y",
                    "--no-install-recommends",
                    "postgresql"));
        }
        PostgresServer server = new PostgresServer();
        try {
            server.startCluster();
            return server;
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    private void startCluster() throws IOException, InterruptedException {
        Path passwordFile = Files.writeString(directory.resolve("password"), password);
        if (IS_ROOT) {
            SystemUtilities.runCommand(List.of("chown", "-R", "postgres", directory.toString()));
        }
        String data = "--pgdata=" + directory.resolve("data");
        SystemUtilities.runCommand(createCommand(
                "initdb",
                data,
                "--username=benchmark",
                "--auth=scram-sha-256",
                "--pwfile=" + passwordFile,
                "--no-sync"));
        // Not pg_ctl: as a child process, the server also ends when the run is interrupted.
        process = new ProcessBuilder(createCommand(
                        "postgres",
                        "-D",
                        directory.resolve("data").toString(),
                        "-h",
                        EmbeddedServer.HOST,
                        "-p",
                        String.valueOf(port),
                        "-k",
                        ""))
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("output.log").toFile())
                .start();
        for (int attempt = 0; !isReady(); attempt++) {
            if (attempt == 300) {
                throw new IOException("PostgreSQL did not start: " + Files.readString(directory.resolve("output.log")));
            }
            Thread.sleep(100);
        }
    }

    private boolean isReady() throws IOException, InterruptedException {
        List<String> command = createCommand("pg_isready", "-q", "-h", EmbeddedServer.HOST, "-p", String.valueOf(port));
        return new ProcessBuilder(command).start().waitFor() == 0;
    }

    private static List<String> createCommand(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(
                IS_ROOT ? List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups") : List.of());
        try (Stream<Path> versions = Files.list(INSTALL_DIRECTORY)) {
            Path latest = versions.max(Comparator.naturalOrder()).orElseThrow();
            command.add(latest.resolve("bin").resolve(program).toString());
        }
        command.addAll(List.of(arguments));
        return command;
    }

    String getJdbcUrl() {
        return "jdbc:postgresql://%s:%d/postgres?user=benchmark&password=%s"
                .formatted(EmbeddedServer.HOST, port, password);
    }

    /** Waits for the clients to disconnect. */
    @Override
    public void close() {
        if (process != null) {
            process.destroy();
            process.onExit().join();
        }
        ExpandWar.delete(directory.toFile());
    }
}
