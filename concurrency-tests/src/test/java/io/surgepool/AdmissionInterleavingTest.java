package io.surgepool;

import static io.surgepool.Explorer.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.surgepool.config.Settings;
import io.surgepool.internal.admission.Admission;
import io.surgepool.internal.admission.AdmissionConfig;
import io.surgepool.internal.admission.AdmissionController;
import io.surgepool.internal.admission.Flow;
import io.surgepool.internal.admission.Permit;
import io.surgepool.internal.admission.WaitingRequest;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Races in the admission controller. Each thread follows the caller's protocol: it polls after it changes anything. */
class AdmissionInterleavingTest {
    private static final RouteKey ROUTE = new RouteKey("/", "GET", "/a");
    private static final Settings DEFAULTS = Settings.defaults().with("routeIsolation", "false");
    private static final Settings LIMIT_OF_ONE = DEFAULTS.with("routeLimits", "/a=1");
    private static final long NOW_NANOS = 5_000_000;

    private static final class Fixture {
        final Run run;
        final AdmissionController controller;
        final Flow flow;
        final List<Request> requests = new ArrayList<>();
        int runningCount;
        int maxRunningCount;

        /** The request's monitor is held around {@code enqueue} and taken by the callbacks, as in the adapter. */
        final class Request extends WaitingRequest {
            boolean disconnected;
            int startCount;
            int rejectionCount;

            Request() {
                super(0, run.pickBoolean());
                requests.add(this);
            }

            @Override
            protected synchronized boolean isClientDisconnected() {
                return disconnected;
            }

            @Override
            protected synchronized void onRejected(RejectionReason reason) {
                rejectionCount++;
            }

            synchronized void enqueue() {
                assertNull(controller.enqueue(flow, this, NOW_NANOS));
            }

            void submit() {
                Permit permit = controller.tryAcquire(flow, NOW_NANOS);
                if (permit != null) {
                    execute(permit);
                } else {
                    enqueue();
                }
                pollAll();
            }

            void execute(Permit permit) {
                startCount++;
                maxRunningCount = Math.max(maxRunningCount, ++runningCount);
                run.step();
                runningCount--;
                controller.release(permit, NOW_NANOS);
            }

            void remove() {
                if (controller.remove(this, NOW_NANOS)) {
                    rejectionCount++;
                }
            }
        }

        Fixture(Run run, int permitCount, Settings settings) {
            this.run = run;
            controller = new AdmissionController("web", new AdmissionConfig(settings, permitCount, 8192), 0);
            flow = controller.classify(ROUTE, "/a", 0);
        }

        void pollAll() {
            while (controller.getWaitingCount() > 0 && controller.hasAdmissibleRequest()) {
                if (controller.poll(NOW_NANOS) instanceof Admission(WaitingRequest request, Permit permit)) {
                    ((Request) request).execute(permit);
                }
            }
        }

        void configure(int permitCount, Settings settings) {
            controller.configure(new AdmissionConfig(settings, permitCount, 8192));
            pollAll();
        }

        /** Requires one outcome for each request, and exactly {@code expectedPermitCount} free permits. */
        void finish(int expectedPermitCount) {
            run.assertNoCallerBlocked();
            requests.forEach(request -> assertEquals(1, request.startCount + request.rejectionCount, "outcome count"));
            assertEquals(0, controller.getWaitingCount());
            assertEquals(0, controller.getRunningCount());
            for (int i = 0; i < expectedPermitCount; i++) {
                assertNotNull(controller.tryAcquire(flow, NOW_NANOS), "a permit has leaked");
            }
            assertNull(controller.tryAcquire(flow, NOW_NANOS), "a permit was returned twice");
        }
    }

    @Test
    void limitsHoldAndNoRequestIsStranded() {
        explore(1000, run -> {
            Fixture fixture = run.pickBoolean() ? new Fixture(run, 1, DEFAULTS) : new Fixture(run, 2, LIMIT_OF_ONE);
            run.race(fixture.new Request()::submit, fixture.new Request()::submit, fixture.new Request()::submit);
            assertEquals(1, fixture.maxRunningCount);
            fixture.finish(1);
        });
    }

    @Test
    void patternCountIsUndoneWhenTheLastPermitIsTaken() {
        explore(run -> {
            Fixture fixture = new Fixture(run, 1, DEFAULTS.with("routeLimits", "/a=2"));
            run.race(fixture.new Request()::submit, fixture.new Request()::submit, fixture.new Request()::submit);
            fixture.configure(3, DEFAULTS.with("routeLimits", "/a=2"));
            fixture.finish(2);
        });
    }

    @Test
    void waitingRequestHasOneOutcome() {
        explore(1000, run -> {
            Fixture fixture = new Fixture(run, 2, DEFAULTS.with("maxQueueWait", "50ms"));
            AdmissionController controller = fixture.controller;
            Fixture.Request request = fixture.new Request();
            request.disconnected = run.pickBoolean();
            request.enqueue();
            Run.Action[] rivals = {
                fixture::pollAll,
                request::remove,
                () -> controller.tick(true, false, run.pickBoolean() ? 55_000_000 : 90_000_000),
                () -> controller.rejectAll(RejectionReason.SHUTDOWN, NOW_NANOS),
                () -> controller.rejectLeastUseful(RejectionReason.MEMORY_LIMIT, _ -> true, NOW_NANOS),
                () -> fixture.configure(2, DEFAULTS.with("routePriorities", "/a=low"))
            };
            run.race(fixture::pollAll, run.pickAction(rivals), run.pickAction(rivals));
            run.recordCoverage("it runs", request.startCount > 0);
            run.recordCoverage("it times out", controller.getRejectedCount(RejectionReason.QUEUE_TIMEOUT) > 0);
            run.recordCoverage("it is dropped", controller.getRejectedCount(RejectionReason.CLIENT_DISCONNECTED) > 0);
            fixture.finish(2);
        });
    }

    @Test
    void newRouteLimitCountsEachPermitOnce() {
        explore(run -> {
            Fixture fixture = new Fixture(run, 2, run.pickBoolean() ? DEFAULTS : DEFAULTS.with("routeLimits", "/*=1"));
            Permit permit = fixture.controller.tryAcquire(fixture.flow, NOW_NANOS);
            run.race(() -> fixture.configure(2, LIMIT_OF_ONE), fixture.new Request()::submit, () -> {
                fixture.controller.release(permit, NOW_NANOS);
                fixture.pollAll();
            });
            fixture.finish(1);
        });
    }

    @Test
    void permitThatIsReleasedWhileItIsReclassifiedLeavesNoCount() {
        explore(1000, run -> {
            Fixture fixture = new Fixture(run, 16, DEFAULTS);
            List<Permit> permits = Stream.generate(() -> fixture.controller.tryAcquire(fixture.flow, NOW_NANOS))
                    .limit(16)
                    .toList();
            run.race(
                    () -> fixture.configure(16, LIMIT_OF_ONE),
                    () -> permits.forEach(permit -> fixture.controller.release(permit, NOW_NANOS)));
            fixture.finish(1);
        });
    }

    @Test
    void permitIsReturnedOnceWhenReleaseRacesWithCancel() {
        explore(100, run -> {
            Fixture fixture = new Fixture(run, 1, DEFAULTS);
            Permit permit = fixture.controller.tryAcquire(fixture.flow, NOW_NANOS);
            run.race(() -> fixture.controller.release(permit, NOW_NANOS), () -> fixture.controller.cancel(permit));
            assertTrue(fixture.controller.getCompletedCount() <= 1);
            fixture.finish(1);
        });
    }
}
