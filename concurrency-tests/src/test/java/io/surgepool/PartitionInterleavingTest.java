package io.surgepool;

import static io.surgepool.Explorer.explore;
import static io.surgepool.PoolFixture.newPoolBuilder;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Partitions that compete for permits, and partitions that terminate. */
class PartitionInterleavingTest {

    @Test
    void reservedPermitIsAlwaysAvailable() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 2), 2));
            SurgeExecutor admin = fixture.addPartition(SurgeExecutor.builder().reservedThreads(1));
            SurgeExecutor other = run.pickBoolean() ? fixture.pool : fixture.addPartition(SurgeExecutor.builder());
            TestTask probe = fixture.newBlockingTask();
            run.race(
                    fixture::submitBlockingTask,
                    () -> fixture.submit(other, fixture.newBlockingTask()),
                    () -> fixture.submit(admin, probe));
            assertTrue(probe.isRunning());
            assertEquals(2, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void limitHoldsAndReleasedPermitIsReused() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(2, 3), 3));
            SurgeExecutor capped = fixture.addPartition(SurgeExecutor.builder().maxThreads(1));
            TestTask first = fixture.occupyThreads(capped);
            run.race(
                    first::release,
                    () -> fixture.submit(capped, fixture.newBlockingTask()),
                    () -> fixture.submit(capped, fixture.newBlockingTask()));
            assertEquals(1, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void busyWorkerReleasesPermitForNewReservation() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 2));
            fixture.occupyThreads();
            TestTask first = fixture.occupyWithRetainedPermit();
            fixture.occupyThreads();
            SurgeExecutor admin = fixture.addPartition(SurgeExecutor.builder().reservedThreads(1));
            TestTask probe = fixture.newBlockingTask();
            run.race(first::release, () -> fixture.submit(admin, probe));
            assertTrue(probe.isRunning());
            fixture.finish();
        });
    }

    @Test
    void busyWorkerRechecksOtherPartitions() {
        explore(100, run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(0, 1));
            SurgeExecutor other = fixture.addPartition(SurgeExecutor.builder());
            TestTask first = fixture.occupyWithRetainedPermit();
            fixture.occupyThreads();
            TestTask probe = fixture.occupyThreads(other);
            run.race(first::release);
            assertTrue(probe.isRunning());
            fixture.finish();
        });
    }

    @Test
    void terminatedPartitionReleasesItsReservation() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(run.pickInt(0, 2), 2));
            SurgeExecutor admin = fixture.addPartition(SurgeExecutor.builder().reservedThreads(1));
            fixture.occupyThreads();
            fixture.occupyThreads();
            run.race(admin::shutdown, () -> fixture.submit(admin, fixture.newShortTask()));
            assertTrue(admin.isTerminated());
            assertEquals(2, fixture.countRunning());
            fixture.finish();
        });
    }

    @Test
    void partitionTerminatesWhenItsLastTaskIsRemoved() {
        explore(run -> {
            Duration maxWait = Duration.ofMillis(100);
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1));
            SurgeExecutor part = fixture.addPartition(SurgeExecutor.builder().maxQueueWait(maxWait));
            fixture.occupyThreads();
            TestTask last = fixture.occupyThreads(part);
            run.advance(maxWait.multipliedBy(2));
            run.race(part::shutdown, fixture.pickRemovalAction(part, last));
            assertTrue(part.isTerminated());
            fixture.finish();
        });
    }

    @Test
    void interruptStaysInItsPartition() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, newPoolBuilder(1, 1));
            SurgeExecutor part = fixture.addPartition(SurgeExecutor.builder());
            TestTask first = fixture.occupyThreads(part);
            TestTask otherTask = fixture.occupyThreads();
            run.race(first::release, part::shutdownNow);
            assertFalse(otherTask.interrupted);
            assertTrue(otherTask.isRunning());
            fixture.finish();
        });
    }

    @Test
    void twoWorkersCompeteForOnePermit() {
        explore(run -> {
            PoolFixture fixture = new PoolFixture(run, 1, newPoolBuilder(2, 2));
            SurgeExecutor capped = fixture.addPartition(SurgeExecutor.builder().maxThreads(1));
            TestTask first = fixture.occupyThreads();
            TestTask second = fixture.occupyThreads();
            fixture.occupyThreads(capped);
            fixture.occupyThreads(capped);
            first.release();
            second.release();
            run.race();
            assertEquals(1, fixture.countRunning());
            fixture.finish();
        });
    }
}
