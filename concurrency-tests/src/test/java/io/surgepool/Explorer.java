package io.surgepool;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import kotlin.Unit;
import org.pastalab.fray.core.TestRunner;
import org.pastalab.fray.core.command.Configuration;
import org.pastalab.fray.core.command.ExecutionInfo;
import org.pastalab.fray.core.command.LambdaExecutor;
import org.pastalab.fray.core.command.NetworkDelegateType;
import org.pastalab.fray.core.command.SystemTimeDelegateType;
import org.pastalab.fray.core.observers.TimelineCoverageType;

/** Runs a scenario under Fray again and again, each time with another seeded {@link Schedule}. */
final class Explorer {
    /** Makes Fray end the JVM at the first failure, rather than try to unwind the threads of a broken pool. */
    static final String EXIT_ON_FAILURE = "explore.exitOnFailure";

    private static final long SEED = Long.getLong("explore.seed", 1);
    private static final int EFFORT_PERCENT = Integer.getInteger("explore.effort", 100);
    private static final Path REPORT =
            Path.of("target/fray/reports/" + ProcessHandle.current().pid());
    private static final int DEFAULT_RUNS = 500;

    private Explorer() {}

    static void explore(Consumer<Run> scenario) {
        explore(DEFAULT_RUNS, scenario);
    }

    static void explore(int runs, Consumer<Run> scenario) {
        Map<String, Boolean> coverage = new HashMap<>();
        Schedule schedule = new Schedule(new SplittableRandom(SEED));
        Configuration configuration =
                configure(() -> scenario.accept(new Run(schedule, coverage)), schedule, runs * EFFORT_PERCENT / 100);
        Throwable failure = withoutProgressDisplay(configuration).run();
        if (failure != null) {
            throw new AssertionError(
                    "Run " + configuration.getCurrentIteration() + " of seed " + SEED + ": " + failure, failure);
        }
        coverage.forEach((recordCoverage, reached) -> assertTrue(reached, "no run reached this: " + recordCoverage));
    }

    private static Configuration configure(Runnable body, Schedule schedule, int runs) {
        LambdaExecutor executor = new LambdaExecutor(() -> {
            body.run();
            return Unit.INSTANCE;
        });
        boolean unwind = !Boolean.getBoolean(EXIT_ON_FAILURE);
        return new Configuration(
                new ExecutionInfo(executor, false, false, -1),
                REPORT,
                runs,
                /* timeout= */ Integer.MAX_VALUE,
                schedule,
                schedule::getRand,
                /* fullSchedule= */ false,
                /* exploreMode= */ false,
                /* noExitWhenBugFound= */ unwind,
                /* isReplay= */ false,
                /* noFray= */ false,
                /* dummyRun= */ false,
                NetworkDelegateType.NONE,
                SystemTimeDelegateType.MOCK,
                /* virtualTimeDelta= */ 1,
                /* ignoreTimedBlock= */ false,
                /* sleepAsYield= */ false,
                /* resetClassLoader= */ false,
                /* redirectStdout= */ false,
                /* abortThreadExecutionAfterMainExit= */ false,
                /* resolveRacingOperationStackTraceHash= */ false,
                TimelineCoverageType.NONE);
    }

    // A runner keeps the System.out of its creation, and clears that screen as it goes.
    private static TestRunner withoutProgressDisplay(Configuration configuration) {
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        try {
            return new TestRunner(configuration);
        } finally {
            System.setOut(out);
        }
    }
}
