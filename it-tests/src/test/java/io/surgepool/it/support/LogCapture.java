package io.surgepool.it.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Collects what the JVM logs until closed, each entry as {@code LEVEL message [| exception]...}. */
public final class LogCapture extends Handler implements AutoCloseable {
    // Text, since a LogRecord could pin an application's class loader.
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public LogCapture() {
        setFormatter(new SimpleFormatter());
        Logger.getLogger("").addHandler(this);
    }

    public List<String> lines() {
        return List.copyOf(lines);
    }

    public List<String> findLines(String text) {
        return lines.stream().filter(line -> line.contains(text)).toList();
    }

    @Override
    public void publish(LogRecord entry) {
        var line = new StringBuilder(
                entry.getLevel().getName() + " " + getFormatter().formatMessage(entry));
        for (Throwable cause = entry.getThrown(); cause != null; cause = cause.getCause()) {
            line.append(" | ").append(cause);
        }
        lines.add(line.toString());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        Logger.getLogger("").removeHandler(this);
    }
}
