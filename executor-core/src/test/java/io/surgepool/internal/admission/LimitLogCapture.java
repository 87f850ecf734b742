package io.surgepool.internal.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Collects the lines about limited routes, and keeps them off the console. */
final class LimitLogCapture implements BeforeEachCallback, AfterEachCallback {
    final List<String> lines = new ArrayList<>();
    private final Logger logger = Logger.getLogger("io.surgepool.SurgeExecutor");

    @Override
    public void beforeEach(ExtensionContext context) {
        logger.setFilter(record -> !(record.getMessage().contains(": route ") && lines.add(record.getMessage())));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logger.setFilter(null);
    }
}
