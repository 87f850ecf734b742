package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.internal.queue.ChunkedTaskQueue.CHUNK_SIZE;
import static io.surgepool.internal.queue.ChunkedTaskQueue.NO_LIMIT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.internal.queue.ChunkedTaskQueue;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The queue on its own, where one chunk ends and the next begins. */
class ChunkedTaskQueueInterleavingTest {

    @Test
    void isLinearizableAcrossAChunkBoundary() {
        explore(4_000, run -> {
            QueueFixture subject = new QueueFixture(run);
            Run.Action[] threads = new Run.Action[3];
            for (int i = 0; i < threads.length; i++) {
                Run.Action first = subject.anyOperation();
                Run.Action second = subject.anyOperation();
                threads[i] = () -> {
                    first.run();
                    second.run();
                };
            }
            run.race(threads);
            run.runUnexplored(subject::drain);
            assertTrue(subject.history.isLinearizable(subject.start), subject.history::toString);
        });
    }

    @Test
    void closePreservesTimestampOfAcceptedTask() {
        explore(run -> {
            ChunkedTaskQueue queue = new ChunkedTaskQueue();
            long arrival = 42;
            run.race(() -> queue.offer(new TestTask(false), NO_LIMIT, index -> arrival), queue::close);
            ChunkedTaskQueue.Position position = new ChunkedTaskQueue.Position();
            boolean accepted = queue.take(position) != null;
            run.recordCoverage("the task comes first", accepted);
            assertTrue(!accepted || position.getEnqueueTimeNanos() == arrival, "the task keeps its timestamp");
        });
    }

    @Test
    void requeueKeepsTheQueueClosed() {
        explore(run -> {
            ChunkedTaskQueue queue = new ChunkedTaskQueue();
            int takenCount = CHUNK_SIZE - run.pickInt(0, 3);
            run.runUnexplored(() -> {
                for (int i = 0; i < takenCount; i++) {
                    queue.offer(new TestTask(false), NO_LIMIT, _ -> 0);
                    queue.take(null);
                }
                queue.close();
            });
            Runnable first = new TestTask(false);
            Runnable second = new TestTask(false);
            List<Runnable> taken = new ArrayList<>();
            run.race(
                    () -> queue.requeue(first, 0),
                    () -> {
                        queue.requeue(second, 0);
                        taken.add(queue.take(null));
                    },
                    () -> assertEquals(
                            ChunkedTaskQueue.Outcome.CLOSED, queue.offer(new TestTask(false), NO_LIMIT, _ -> 0)));
            taken.add(queue.take(null));
            assertTrue(taken.containsAll(List.of(first, second)));
            assertNull(queue.take(null));
        });
    }

    @Test
    void unlinkingAnEmptiedChunkLosesNoTask() {
        explore(run -> {
            ChunkedTaskQueue queue = new ChunkedTaskQueue();
            List<Runnable> kept = new ArrayList<>();
            // One task ends the first chunk, and one begins the third. Half the time, one is left in the second.
            List<Integer> keptAt = List.of(CHUNK_SIZE - 1, 2 * CHUNK_SIZE, run.pickBoolean() ? CHUNK_SIZE : -1);
            List<ChunkedTaskQueue.Cursor> sweepers = new ArrayList<>();
            run.runUnexplored(() -> {
                List<ChunkedTaskQueue.Entry> removedEntries = new ArrayList<>();
                ChunkedTaskQueue.Cursor cursor = queue.newCursor();
                for (int i = 0; i <= 2 * CHUNK_SIZE; i++) {
                    queue.offer(new TestTask(false), NO_LIMIT, _ -> 0);
                    Runnable task = cursor.next();
                    if (keptAt.contains(i)) {
                        kept.add(task);
                    } else {
                        removedEntries.add(cursor.getEntry(task));
                    }
                }
                for (int i = 0; i < 2; i++) {
                    sweepers.add(cursorAt(queue, 2 * CHUNK_SIZE - 1));
                }
                removedEntries.forEach(ChunkedTaskQueue.Entry::take);
            });
            List<Runnable> taken = new ArrayList<>();
            run.race(sweepers.get(0)::next, sweepers.get(1)::next, () -> {
                for (Runnable task = queue.take(null); task != null; task = queue.take(null)) {
                    taken.add(task);
                }
            });
            assertEquals(kept, taken);
            assertNull(queue.newCursor().next());
        });
    }

    private static ChunkedTaskQueue.Cursor cursorAt(ChunkedTaskQueue queue, int index) {
        ChunkedTaskQueue.Cursor cursor = queue.newCursor();
        for (int i = 0; i <= index; i++) {
            cursor.next();
        }
        return cursor;
    }

    @Test
    void cursorBehindTheHeadContinues() {
        explore(run -> {
            ChunkedTaskQueue queue = new ChunkedTaskQueue();
            Runnable last = new TestTask(false);
            run.runUnexplored(() -> {
                for (int i = 0; i < CHUNK_SIZE; i++) {
                    queue.offer(new TestTask(false), NO_LIMIT, _ -> 0);
                    queue.take(null);
                }
            });
            ChunkedTaskQueue.Cursor cursor = queue.newCursor();
            run.runUnexplored(cursor::next);
            queue.offer(last, NO_LIMIT, _ -> 0);
            run.race(() -> assertEquals(last, cursor.next()), queue::hasTask);
        });
    }

    /** A queue whose tail and head are within a few slots of the boundary. */
    private static final class QueueFixture {
        final History history = new History();
        final QueueModel start = new QueueModel();
        private final ChunkedTaskQueue queue = new ChunkedTaskQueue();
        private final List<ChunkedTaskQueue.Entry> entries = new ArrayList<>();
        private final Run run;
        private final long limit;

        QueueFixture(Run run) {
            this.run = run;
            int removedCount = CHUNK_SIZE - run.pickInt(0, 2);
            int queued = run.pickInt(0, 2);
            limit = run.pickBoolean() ? NO_LIMIT : queued + run.pickInt(0, 2);
            run.runUnexplored(() -> prepare(removedCount, queued));
        }

        private void prepare(int removedCount, int queued) {
            for (int i = 0; i < removedCount + queued; i++) {
                Runnable task = new TestTask(false);
                queue.offer(task, NO_LIMIT, _ -> 0);
                start.offer(task, NO_LIMIT);
                if (i < removedCount) {
                    queue.take(null);
                    queue.recordCompletion();
                    start.take();
                    start.recordFinish();
                }
            }
            ChunkedTaskQueue.Cursor cursor = queue.newCursor();
            for (Runnable task = cursor.next(); task != null; task = cursor.next()) {
                entries.add(cursor.getEntry(task));
            }
        }

        Run.Action anyOperation() {
            Run.Action rare = run.pickAction(
                    () -> history.call("peek", () -> queue.peek(), QueueModel::peek),
                    () -> history.call("arrivals", queue::getEnqueuedCount, QueueModel::getEnqueuedCount),
                    () -> history.call("close", () -> done(queue::close), QueueModel::close));
            Run.Action removal =
                    entries.isEmpty() ? this::take : removalOf(entries.get(run.pickInt(0, entries.size() - 1)));
            return run.pickAction(this::offer, this::offer, this::offer, this::take, this::take, removal, rare);
        }

        private void offer() {
            Runnable task = new TestTask(false);
            history.call("offer", () -> queue.offer(task, limit, _ -> 0), model -> model.offer(task, limit));
        }

        private boolean take() {
            boolean found = history.call("take", () -> queue.take(null), QueueModel::take) != null;
            if (found) {
                history.call("finished", () -> done(queue::recordCompletion), QueueModel::recordFinish);
            }
            return found;
        }

        private Run.Action removalOf(ChunkedTaskQueue.Entry entry) {
            return () -> {
                if (history.call("remove", entry::take, model -> model.remove(entry.task))) {
                    history.call("dropped", () -> done(queue::recordRemoval), QueueModel::recordFinish);
                }
            };
        }

        void drain() {
            while (take()) {
                // Every task that is left becomes part of the history.
            }
            history.call("arrivals", queue::getEnqueuedCount, QueueModel::getEnqueuedCount);
        }

        private static boolean done(Runnable call) {
            call.run();
            return true;
        }
    }
}
