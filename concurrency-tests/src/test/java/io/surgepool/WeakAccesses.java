package io.surgepool;

import static io.surgepool.internal.queue.ChunkedTaskQueue.NO_LIMIT;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.surgepool.internal.engine.PoolEngine;
import io.surgepool.internal.queue.ChunkedTaskQueue;
import io.surgepool.internal.worker.RunningTask;
import io.surgepool.internal.worker.TaskRunner;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/** A jcstress test for each access that is weaker than volatile. Fray runs one thread at a time, so cannot see these. */
public final class WeakAccesses {
    private WeakAccesses() {}

    /** A task with a plain field, which reads 0 if the queue fails to publish it. */
    private static final class Numbered implements Runnable {
        int number;

        @Override
        public void run() {}
    }

    private static int offer(ChunkedTaskQueue queue, int number, long limit) {
        Numbered task = new Numbered();
        task.number = number;
        return queue.offer(task, limit, index -> number) == ChunkedTaskQueue.Outcome.ACCEPTED ? 1 : 0;
    }

    private static int take(ChunkedTaskQueue queue, ChunkedTaskQueue.Position position) {
        return queue.take(position) instanceof Numbered task ? task.number : -1;
    }

    /** Takes all that is left, and returns the numbers as the digits of one. */
    private static int drain(ChunkedTaskQueue queue) {
        int digits = 0;
        for (int number = take(queue, null); number >= 0; number = take(queue, null)) {
            digits = digits * 10 + number;
        }
        return digits;
    }

    /** PUT_HINT: a hint that lags or decreases neither leaves a gap nor overwrites a task. */
    @JCStressTest
    @Outcome(
            id = {"123, 3", "132, 3", "312, 3"},
            expect = ACCEPTABLE,
            desc = "All three, each producer's in order")
    @Outcome(expect = FORBIDDEN, desc = "A task is lost, out of order or miscounted")
    @State
    public static class PutHint {
        private final ChunkedTaskQueue queue = new ChunkedTaskQueue();

        @Actor
        public void first() {
            offer(queue, 1, NO_LIMIT);
            offer(queue, 2, NO_LIMIT);
        }

        @Actor
        public void second() {
            offer(queue, 3, NO_LIMIT);
        }

        @Arbiter
        public void contents(II_Result result) {
            result.r2 = (int) queue.getEnqueuedCount();
            result.r1 = drain(queue);
        }
    }

    /** TAKE_HINT: a hint that lags or decreases neither skips a task nor hands one out twice. */
    @JCStressTest
    @Outcome(
            id = {"12, 3, 4", "13, 2, 4", "23, 1, 4"},
            expect = ACCEPTABLE,
            desc = "Each task once, in order")
    @Outcome(expect = FORBIDDEN, desc = "A task is skipped or taken twice")
    @State
    public static class TakeHint {
        private final ChunkedTaskQueue queue = new ChunkedTaskQueue();

        public TakeHint() {
            for (int number = 1; number <= 4; number++) {
                offer(queue, number, NO_LIMIT);
            }
        }

        @Actor
        public void first(III_Result result) {
            result.r1 = take(queue, null) * 10 + take(queue, null);
        }

        @Actor
        public void second(III_Result result) {
            result.r2 = take(queue, null);
        }

        @Arbiter
        public void rest(III_Result result) {
            result.r3 = drain(queue);
        }
    }

    /** CACHED_FINISHED_COUNT: a stale copy admits neither too many nor too few. The limit is 1, and one task has left. */
    @JCStressTest
    @Outcome(
            id = {"1, 0, 1", "0, 1, 1"},
            expect = ACCEPTABLE,
            desc = "One gets the capacity, and the next free capacity is seen")
    @Outcome(expect = FORBIDDEN, desc = "The limit is not exact")
    @State
    public static class CachedFinishedCount {
        private final ChunkedTaskQueue queue = new ChunkedTaskQueue();

        public CachedFinishedCount() {
            offer(queue, 1, 1);
            queue.take(null);
        }

        @Actor
        public void finisher(III_Result result) {
            queue.recordCompletion();
            result.r1 = offer(queue, 2, 1);
        }

        @Actor
        public void competitor(III_Result result) {
            result.r2 = offer(queue, 3, 1);
        }

        @Arbiter
        public void later(III_Result result) {
            queue.take(null);
            queue.recordCompletion();
            result.r3 = offer(queue, 4, 1) + offer(queue, 5, 1);
        }
    }

    /** Timestamps: whoever gets a task also gets its timestamp. */
    @JCStressTest
    @Outcome(
            id = {"-1, 0", "1, 1"},
            expect = ACCEPTABLE,
            desc = "Nothing yet, or the task with its timestamp")
    @Outcome(expect = FORBIDDEN, desc = "The task came before its timestamp or its fields")
    @State
    public static class TimestampIsPublished {
        private final ChunkedTaskQueue queue = new ChunkedTaskQueue();

        @Actor
        public void producer() {
            offer(queue, 1, NO_LIMIT);
        }

        @Actor
        public void consumer(II_Result result) {
            ChunkedTaskQueue.Position position = new ChunkedTaskQueue.Position();
            result.r1 = take(queue, position);
            result.r2 = (int) position.getEnqueueTimeNanos();
        }
    }

    /** Timestamps: the loser of a slot may overwrite its timestamp, but only with a whole reading of its own. */
    @JCStressTest
    @Outcome(
            id = {"1, 1, 2", "1, 2, 2", "2, 2, 1", "2, 1, 1"},
            expect = ACCEPTABLE,
            desc = "A competing offer's timestamp")
    @Outcome(expect = FORBIDDEN, desc = "A timestamp is missing, or the second slot has the first one's")
    @State
    public static class TimestampOfCompetingOffer {
        private final ChunkedTaskQueue queue = new ChunkedTaskQueue();

        @Actor
        public void first() {
            offer(queue, 1, NO_LIMIT);
        }

        @Actor
        public void second() {
            offer(queue, 2, NO_LIMIT);
        }

        @Arbiter
        public void timestamps(III_Result result) {
            ChunkedTaskQueue.Position position = new ChunkedTaskQueue.Position();
            result.r1 = take(queue, position);
            result.r2 = (int) position.getEnqueueTimeNanos();
            take(queue, position);
            result.r3 = (int) position.getEnqueueTimeNanos();
        }
    }

    /** TaskRunner.startTimeNanos: a new permit is never sampled with the start time of an earlier task. */
    @JCStressTest
    @Outcome(
            id = {"-1", "0"},
            expect = ACCEPTABLE,
            desc = "No permit yet, or a task that has only just begun")
    @Outcome(expect = FORBIDDEN, desc = "A task that has not begun looks stuck")
    @State
    public static class StartTime {
        private static final int SAMPLE_TIME_NANOS = 1_000;
        private static final PoolEngine ENGINE = SurgeExecutor.builder().createEngine(new TaskQueue());

        private final TaskRunner runner = new TaskRunner(ENGINE.scheduler, ENGINE.tuning, System::nanoTime);

        @Actor
        public void worker() {
            runner.recordPermit(ENGINE.scheduler.getRoot());
        }

        @Actor
        public void monitor(I_Result result) {
            RunningTask sample = runner.sampleRunningTask(SAMPLE_TIME_NANOS);
            result.r1 = sample == null ? -1 : (int) sample.runningNanos();
        }
    }
}
