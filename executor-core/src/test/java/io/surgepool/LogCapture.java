package io.surgepool;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what one pool logs. */
final class LogCapture extends Handler implements AutoCloseable {
    final List<String> lines = new CopyOnWriteArrayList<>();
    private final Logger logger = Logger.getLogger(SurgeExecutor.class.getName());
    private final String quotedName;

    private final Runnable afterLine;

    LogCapture(String pool) {
        this(pool, () -> {});
    }

    LogCapture(String pool, Runnable afterLine) {
        this.afterLine = afterLine;
        quotedName = '"' + pool + '"';
        logger.addHandler(this);
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getMessage().contains(quotedName)) {
            lines.add(record.getMessage());
            afterLine.run();
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
