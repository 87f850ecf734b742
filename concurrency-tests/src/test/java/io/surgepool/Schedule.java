package io.surgepool;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.pastalab.fray.core.ThreadContext;
import org.pastalab.fray.core.controllers.TimeController;
import org.pastalab.fray.core.randomness.ControlledRandom;
import org.pastalab.fray.core.randomness.Randomness;
import org.pastalab.fray.core.scheduler.Scheduler;

/**
 * Tells Fray which thread takes the next step, and moves the virtual clock.
 *
 * <p>Threads get random priorities and the highest runs. During a race, the running thread is dropped to the lowest
 * priority at a few random steps (probabilistic concurrency testing), or in some runs at many. Unlike Fray's own
 * schedulers, this one spends all those drops on the race, and lets the scenario's thread wait until no other can move.
 * That wait takes no timer, so a timeout cannot hide a lost wake-up.
 */
final class Schedule extends Scheduler {
    private static final int MAX_STEPS = 500_000;

    /** How often the running thread is dropped in any case, since it may be waiting in a loop for another. */
    private static final int FAIRNESS_STEPS = 1_000;

    private static final int MAX_THREADS = 64;
    private static final int SCENARIO_THREAD = 0;

    private final SplittableRandom random;
    private final WakeupRandom wakeupRandom;
    private final double[] priorities = new double[MAX_THREADS];
    private TimeController time;
    private long nanosPerStep;
    private int steps;
    private boolean awaitingQuiescence;
    private boolean racing;

    /** Steps of this race at which more than one thread could move. */
    private int choices;

    private double meanChoices = 50;
    private int[] dropAt = {};
    private int dropOneIn;

    Schedule(SplittableRandom random) {
        this(random, new WakeupRandom(random.split()));
    }

    private Schedule(SplittableRandom random, WakeupRandom wakeupRandom) {
        super(new ControlledRandom(new ArrayList<>(), new ArrayList<>(), wakeupRandom));
        this.random = random;
        this.wakeupRandom = wakeupRandom;
    }

    void begin(TimeController clock, long stepNanos) {
        time = clock;
        nanosPerStep = stepNanos;
        steps = 0;
        wakeupRandom.spuriousWakeUps = pickInt(8) == 0;
        shuffle();
    }

    int pickInt(int bound) {
        return random.nextInt(bound);
    }

    void setNanosPerStep(long nanos) {
        nanosPerStep = nanos;
    }

    void beginRace() {
        shuffle();
        racing = true;
        choices = 0;
        boolean frequentDrops = pickInt(4) == 0;
        dropOneIn = frequentDrops ? 4 << pickInt(3) : 0;
        dropAt = new int[frequentDrops ? 0 : 1 + pickInt(4)];
        Arrays.setAll(dropAt, i -> pickInt(1 + (int) meanChoices));
    }

    /** From its next step, the scenario's thread is not scheduled until all others have blocked or ended. */
    void awaitQuiescence() {
        awaitingQuiescence = true;
    }

    private void shuffle() {
        Arrays.setAll(priorities, i -> random.nextDouble());
    }

    @Override
    public ThreadContext scheduleNextOperation(List<ThreadContext> enabled, Collection<ThreadContext> all) {
        if (++steps == MAX_STEPS) {
            throw new AssertionError("livelock: the threads never became quiescent");
        }
        if (time != null) {
            time.setNanoTime(time.getNanoTime() + nanosPerStep);
        }
        ThreadContext first = enabled.get(0);
        boolean scenarioEnabled = first.getIndex() == SCENARIO_THREAD;
        if (scenarioEnabled && (!awaitingQuiescence || enabled.size() == 1)) {
            if (awaitingQuiescence) {
                onQuiescence();
            }
            return first;
        }
        ThreadContext next = highest(enabled);
        boolean contested = enabled.size() > (scenarioEnabled ? 2 : 1);
        if (contested && ((racing && isDropDue()) || steps % FAIRNESS_STEPS == 0)) {
            priorities[next.getIndex()] = -steps;
            return highest(enabled);
        }
        return next;
    }

    private void onQuiescence() {
        if (racing) {
            meanChoices += (choices - meanChoices) / 8;
        }
        awaitingQuiescence = false;
        racing = false;
    }

    private boolean isDropDue() {
        int choice = choices++;
        for (int at : dropAt) {
            if (at == choice) {
                return true;
            }
        }
        return dropOneIn > 0 && pickInt(dropOneIn) == 0;
    }

    private ThreadContext highest(List<ThreadContext> enabled) {
        ThreadContext best = null;
        for (ThreadContext thread : enabled) {
            if (thread.getIndex() != SCENARIO_THREAD
                    && (best == null || priorities[thread.getIndex()] > priorities[best.getIndex()])) {
                best = thread;
            }
        }
        return best;
    }

    @Override
    public Scheduler nextIteration(Randomness unused) {
        getRand().done();
        return this;
    }

    /** Fray returns from a park at once when it draws an even number. That can hide a lost wake-up, so few runs may. */
    @SuppressWarnings("serial")
    private static final class WakeupRandom extends Random {
        private final SplittableRandom source;
        boolean spuriousWakeUps;

        WakeupRandom(SplittableRandom source) {
            this.source = source;
        }

        @Override
        public int nextInt(int bound) {
            return source.nextInt(bound) | (spuriousWakeUps ? 0 : 1);
        }
    }
}
