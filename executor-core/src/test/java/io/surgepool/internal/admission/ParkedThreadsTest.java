package io.surgepool.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Settings;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The controller reads the blockers of real threads. The clock is fake. */
@Timeout(60)
class ParkedThreadsTest {
    private static final long TICK_NANOS = 20_000_000;

    private final AdmissionController controller =
            new AdmissionController("web", new AdmissionConfig(Settings.defaults(), 200, 8192), 0);
    private final Semaphore semaphore = new Semaphore(0, true);
    private final SynchronousQueue<Object> handoffQueue = new SynchronousQueue<>(true);
    private final List<Thread> threads = new ArrayList<>();
    private long nowNanos;

    enum Blocker {
        SEMAPHORE,
        /** What HikariCP waits on. */
        HANDOFF_QUEUE,
        ONE_PER_REQUEST
    }

    @AfterEach
    void interruptThreads() {
        threads.forEach(Thread::interrupt);
    }

    @ParameterizedTest
    @CsvSource({
        "SEMAPHORE, false, ADAPTIVE",
        "SEMAPHORE, true, ADAPTIVE",
        "HANDOFF_QUEUE, false, ADAPTIVE",
        "ONE_PER_REQUEST, false, NONE"
    })
    void routeIsLimitedEarlyOnlyIfItsRequestsShareABlocker(Blocker blocker, boolean virtual, LimitSource expected) {
        for (int i = 0; i < 100; i++) {
            completeRequestInOneTick();
        }
        // The oldest request, which holds the resource.
        acquirePermit();

        for (int i = 0; i < 50; i++) {
            completeRequestInOneTick();
            parkRequest(blocker, virtual ? Thread.ofVirtual() : Thread.ofPlatform());
        }

        assertThat(controller.getStatistics(nowNanos).routes().getFirst().limitSource())
                .isEqualTo(expected);
    }

    private Permit acquirePermit() {
        return controller.tryAcquire(controller.classify(new RouteKey("/", "GET", "/a"), "/a", nowNanos), nowNanos);
    }

    private void completeRequestInOneTick() {
        Permit permit = acquirePermit();
        nowNanos += TICK_NANOS;
        if (permit != null) {
            controller.release(permit, nowNanos);
        }
        controller.tick(false, false, nowNanos);
    }

    private void parkRequest(Blocker blocker, Thread.Builder builder) {
        Semaphore acquired = new Semaphore(0);
        Thread thread = builder.start(() -> {
            acquirePermit();
            acquired.release();
            try {
                switch (blocker) {
                    case SEMAPHORE -> semaphore.acquire();
                    case HANDOFF_QUEUE -> handoffQueue.poll(1, TimeUnit.HOURS);
                    case ONE_PER_REQUEST -> new Semaphore(0).acquire();
                }
            } catch (InterruptedException _) {
                // The test has ended.
            }
        });
        threads.add(thread);
        acquired.acquireUninterruptibly();
        while (LockSupport.getBlocker(thread) == null) {
            Thread.onSpinWait();
        }
    }
}
