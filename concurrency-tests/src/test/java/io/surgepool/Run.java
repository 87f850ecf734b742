package io.surgepool;

import static org.junit.jupiter.api.Assertions.assertFalse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.pastalab.fray.core.controllers.TimeController;
import org.pastalab.fray.core.delegates.RuntimeDelegate;

/**
 * One run of a scenario: its choices, its racing threads and its clock. Fray lets one thread move at a time, so
 * scenarios keep their records in plain fields, which add no steps to explore.
 */
final class Run {
    private static final long DEFAULT_STEP_NANOS = 500;

    private final Schedule schedule;
    private final Map<String, Boolean> coverage;
    private final TimeController time;
    private final AtomicInteger steps = new AtomicInteger();
    private final List<Thread> actors = new ArrayList<>();

    interface Action {
        void run() throws InterruptedException;
    }

    Run(Schedule schedule, Map<String, Boolean> coverage) {
        this.schedule = schedule;
        this.coverage = coverage;
        this.time = ((RuntimeDelegate) org.pastalab.fray.runtime.Runtime.LOCK_DELEGATE)
                .getContext()
                .getTimeController();
        schedule.begin(time, DEFAULT_STEP_NANOS);
    }

    /** Chooses a variant of the scenario, from {@code min} to {@code max} inclusive. */
    int pickInt(int min, int max) {
        return min + schedule.pickInt(max - min + 1);
    }

    boolean pickBoolean() {
        return schedule.pickInt(2) == 0;
    }

    Action pickAction(Action... actions) {
        return actions[schedule.pickInt(actions.length)];
    }

    /** Runs each action on its own thread, against each other and the pool's threads, until nothing can move. */
    void race(Action... actions) {
        for (Action action : actions) {
            spawn(action);
        }
        schedule.beginRace();
        awaitQuiescence();
    }

    /** Starts a thread, which first moves in the next {@link #race} or {@link #awaitQuiescence}. */
    Thread spawn(Action action) {
        Thread actor = new Thread(() -> {
            try {
                action.run();
            } catch (InterruptedException e) {
                throw new AssertionError("an unexpected interrupt", e);
            }
        });
        actors.add(actor);
        actor.start();
        return actor;
    }

    /** Waits until every other thread has blocked or ended. The clock is not advanced to end a timeout. */
    void awaitQuiescence() {
        schedule.awaitQuiescence();
        step();
    }

    /** Gives Fray a point at which to switch threads. */
    void step() {
        steps.incrementAndGet();
    }

    long now() {
        return time.getNanoTime();
    }

    /** Makes the clock jump, which ends the timed waits that are due. */
    void advance(Duration jump) {
        step();
        time.setNanoTime(now() + jump.toNanos());
    }

    /** Lets time pass with every thread quiescent before and after. */
    void elapse(Duration jump) {
        awaitQuiescence();
        advance(jump);
        awaitQuiescence();
    }

    /** Runs the body on a faster machine, so that the pool measures a high task rate. */
    void runOnFastClock(Runnable body) {
        schedule.setNanosPerStep(DEFAULT_STEP_NANOS / 10);
        body.run();
        schedule.setNanosPerStep(DEFAULT_STEP_NANOS);
    }

    /** Runs single-threaded preparation at full speed, outside Fray's control. */
    void runUnexplored(Runnable preparation) {
        org.pastalab.fray.runtime.Runtime.onSkipPrimitive("preparation");
        preparation.run();
        org.pastalab.fray.runtime.Runtime.onSkipPrimitiveDone("preparation");
    }

    /** Fails the test unless some run gets here with {@code reached} true, so a scenario cannot silently stop covering its case. */
    void recordCoverage(String name, boolean reached) {
        coverage.merge(name, reached, Boolean::logicalOr);
    }

    void assertNoCallerBlocked() {
        actors.forEach(actor -> assertFalse(actor.isAlive(), "a caller is still blocked"));
    }
}
