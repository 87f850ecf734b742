package io.surgepool;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.locks.LockSupport;

/** A task that records its outcome. A blocking one parks until it is released or interrupted. */
final class TestTask implements Runnable {
    boolean accepted;
    boolean interrupted;
    int startCount;
    int shedCount;
    int removalCount;
    private boolean blocking;
    private Thread runner;

    TestTask(boolean blocking) {
        this.blocking = blocking;
    }

    @Override
    public void run() {
        startCount++;
        runner = Thread.currentThread();
        while (blocking && !runner.isInterrupted()) {
            LockSupport.park(this);
        }
        interrupted = runner.isInterrupted();
        runner = null;
    }

    void release() {
        blocking = false;
        LockSupport.unpark(runner);
    }

    boolean isRunning() {
        return runner != null;
    }

    boolean isWaiting() {
        return accepted && startCount + shedCount + removalCount == 0;
    }

    void assertOneOutcome() {
        assertEquals(
                accepted ? 1 : 0,
                startCount + shedCount + removalCount,
                () -> "accepted " + accepted + ", started " + startCount + ", shed " + shedCount + ", removed "
                        + removalCount);
    }
}
