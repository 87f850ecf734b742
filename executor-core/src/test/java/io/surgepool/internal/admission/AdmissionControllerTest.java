package io.surgepool.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.config.Settings;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RouteStatistics;
import io.surgepool.monitor.RouteStatistics.LimitSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionControllerTest {
    private static final long MILLISECOND = 1_000_000;

    private static final class TestRequest extends WaitingRequest {
        final List<RejectionReason> rejections = new ArrayList<>();
        boolean disconnected;
        int probeCount;

        TestRequest(long arrivalNanos, boolean safeMethod) {
            super(arrivalNanos, safeMethod);
        }

        @Override
        protected boolean isClientDisconnected() {
            probeCount++;
            return disconnected;
        }

        @Override
        protected void onRejected(RejectionReason reason) {
            rejections.add(reason);
        }
    }

    @RegisterExtension
    final LimitLogCapture log = new LimitLogCapture();

    // The clock overflows during most tests, as System.nanoTime may.
    private long now = Long.MAX_VALUE - 100 * MILLISECOND;
    private final AdmissionController controller =
            new AdmissionController("web", new AdmissionConfig(Settings.defaults(), 1, 8192), now);

    @Test
    void admitsInOrderOfArrival() {
        Permit permit = acquire("/a");
        TestRequest second = enqueue("/a");
        TestRequest first = new TestRequest(now - 5, true);
        controller.enqueue(classify("/b"), first, now);
        assertThat(controller.hasAdmissibleRequest()).isFalse();
        assertThat(controller.poll(now)).isNull();

        controller.release(permit, now);

        assertThat(admitAll()).containsExactly(first, second);
        assertThat(controller.getCompletedCount()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"3, 0", "3, 4"})
    void acceptsExactlyPermitsPlusQueueSize(int permitCount, int queueSize) {
        configure(permitCount, "maxQueueSize", "" + queueSize);
        acquire("/a");
        for (int i = 1; i < permitCount + queueSize; i++) {
            enqueue("/r" + i % 2);
        }
        TestRequest excess = new TestRequest(now, true);

        assertThat(controller.enqueue(classify("/c"), excess, now)).isEqualTo(RejectionReason.QUEUE_FULL);
        assertThat(excess.rejections).isEmpty();
        assertThat(controller.getRejectedCount(RejectionReason.QUEUE_FULL)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"unbounded, 9, true", "unbounded, 10, false", "5, 0, false"})
    void overtakesOnlyRecentRequestsInAnUnboundedQueue(String queueSize, int waitMillis, boolean expected) {
        configure(1, "maxQueueSize", queueSize);
        enqueue("/a");
        now += waitMillis * MILLISECOND;

        assertThat(controller.tryAcquire(classify("/a"), now) != null).isEqualTo(expected);
    }

    @Test
    void standingQueueGetsAShorterTimeoutUntilItHasBeenEmpty() {
        configure(1, "maxQueueWait", "500ms");
        acquire("/a");
        TestRequest first = enqueue("/a");
        advance(498);
        assertThat(first.rejections).isEmpty();
        advance(4);
        assertThat(first.rejections).containsExactly(RejectionReason.QUEUE_TIMEOUT);

        TestRequest second = enqueue("/a");
        advance(28);
        assertThat(second.rejections).containsExactly(RejectionReason.QUEUE_TIMEOUT);

        advance(260);
        TestRequest third = enqueue("/a");
        advance(400);
        assertThat(third.rejections).isEmpty();
    }

    @Test
    void processPauseRejectsNoRequestThatHasAFreePermit() {
        configure(2, "maxQueueWait", "100ms");
        TestRequest beforePause = enqueue("/a");
        now += 1000 * MILLISECOND;
        TestRequest delayedTask = new TestRequest(now - 1000 * MILLISECOND, true);
        controller.enqueue(classify("/a"), delayedTask, now);
        advance(10);

        assertThat(admitAll()).containsExactly(beforePause, delayedTask);
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 1"})
    void requestWithAFreePermitExpiresOnlyInASaturatedPool(boolean poolSaturated, int expectedRejectionCount) {
        configure(2, "maxQueueWait", "100ms");
        TestRequest request = enqueue("/a");

        for (int tick = 0; tick < 30; tick++) {
            now += 10 * MILLISECOND;
            controller.tick(poolSaturated, false, now);
        }

        assertThat(request.rejections).hasSize(expectedRejectionCount);
    }

    @ParameterizedTest
    @CsvSource({"safe, true, true", "safe, false, false", "all, false, true", "none, true, false"})
    void abandonedRequestIsDroppedOrRunsLast(String mode, boolean safeMethod, boolean dropped) {
        configure(1, "dropAbandonedRequests", mode);
        TestRequest abandoned = new TestRequest(now, safeMethod);
        controller.enqueue(classify("/a"), abandoned, now);
        TestRequest connected = enqueue("/a");
        abandoned.disconnected = true;
        now += 5 * MILLISECOND;

        assertThat(admitAll()).isEqualTo(dropped ? List.of(connected) : List.of(connected, abandoned));
        assertThat(abandoned.rejections).hasSize(dropped ? 1 : 0);
    }

    @Test
    void tickProbesABoundedNumberOfRequestsAndReachesAll() {
        acquire("/a");
        List<TestRequest> requests = enqueueMany("/a", 1000);
        requests.forEach(request -> request.disconnected = true);
        now += 60 * MILLISECOND;

        controller.tick(true, false, now);
        assertThat(requests.stream().mapToInt(request -> request.probeCount).sum())
                .isBetween(1, 16);
        advance(200);
        assertThat(controller.getRejectedCount(RejectionReason.CLIENT_DISCONNECTED))
                .isEqualTo(1000);
    }

    @ParameterizedTest
    @CsvSource({"5, false", "50, true"})
    void orderIsLifoOnlyAfterManyDisconnects(int disconnectCount, boolean lifo) {
        List<TestRequest> leaving = enqueueMany("/a", disconnectCount);
        now += 900 * MILLISECOND;
        List<TestRequest> staying = enqueueMany("/a", 30);
        now += 100 * MILLISECOND;
        leaving.forEach(request -> assertThat(controller.remove(request, now)).isTrue());

        assertThat(admitAll()).isEqualTo(lifo ? staying.reversed() : staying);
        assertThat(controller.remove(staying.getFirst(), now)).isFalse();
    }

    @Test
    void hungExemptPatternStopsNoOtherAndIsRejectedFirst() {
        configure(1, "neverShed", "/hung/*,/health", "maxQueueWait", "1s", "maxQueueSize", "1");
        acquire("/a");
        TestRequest ordinary = enqueue("/a");
        List<Permit> permits = IntStream.range(0, 8)
                .mapToObj(_ -> controller.tryAcquireExempt(classify("/hung/x"), now))
                .toList();
        assertThat(controller.tryAcquireExempt(classify("/hung"), now)).isNull();
        assertThat(controller.tryAcquireExempt(classify("/hungry"), now)).isNull();
        assertThat(controller.tryAcquireExempt(classify("/health"), now)).isNotNull();
        List<TestRequest> exempt = enqueueMany("/hung/x", 2);
        assertThat(controller.rejectLeastUseful(RejectionReason.MEMORY_LIMIT, request -> request != ordinary, now))
                .isFalse();

        advance(600);
        controller.rejectLeastUseful(RejectionReason.MEMORY_LIMIT, _ -> true, now);
        assertThat(exempt.getLast().rejections).containsExactly(RejectionReason.MEMORY_LIMIT);

        advance(2000);
        assertThat(controller.hasAdmissibleExemptRequest()).isFalse();
        controller.release(permits.getFirst(), now);
        assertThat(controller.pollExempt(now).request()).isSameAs(exempt.getFirst());
        assertThat(controller.getCompletedCount()).isZero();
    }

    @Test
    void exemptPermitsAreBoundedInTotal() {
        configure(1, "neverShed", "/p0,/p1,/p2,/p3");

        assertThat(IntStream.range(0, 32).filter(i -> controller.tryAcquireExempt(classify("/p" + i % 4), now) != null))
                .hasSize(24);
    }

    @Test
    void newRouteLimitAppliesToRunningAndWaitingRequests() {
        configure(10);
        List<Permit> permits = List.of(acquire("/q/1"), acquire("/q/2"), acquire("/q/2"));
        Flow stale = classify("/q/3");
        TestRequest waiting = enqueue("/q/1");

        configure(10, "routeLimits", "/*=9, /q/*=2");
        controller.release(permits.get(0), now);
        assertThat(controller.hasAdmissibleRequest()).isFalse();
        assertThat(controller.tryAcquire(stale, now)).isNull();
        acquire("/other");
        controller.release(permits.get(1), now);

        assertThat(admitAll()).containsExactly(waiting);
        assertThat(controller.getStatistics(now).routes())
                .filteredOn(route -> route.template().equals("/q/3"))
                .singleElement()
                .returns(2, RouteStatistics::limit)
                .returns(LimitSource.CONFIGURED, RouteStatistics::limitSource);
    }

    @Test
    void prioritiesOrderAdmissionAndRejection() {
        TestRequest low = enqueue("/crawl");
        TestRequest rejected = enqueue("/crawl");
        List<TestRequest> normal = enqueueMany("/a", 3);
        TestRequest high = enqueue("/checkout");
        TestRequest exempt = enqueue("/health");
        configure(1, "routePriorities", "/checkout/*=high /crawl/*=low", "neverShed", "/health");

        controller.rejectLeastUseful(RejectionReason.CONNECTION_LIMIT, _ -> true, now);

        assertThat(rejected.rejections).containsExactly(RejectionReason.CONNECTION_LIMIT);
        assertThat(admitAll()).containsExactly(exempt, high, normal.get(0), normal.get(1), normal.get(2), low);
    }

    @Test
    void continuationIsOutstandingButNoCompletion() {
        Permit permit = acquire("/a");
        Permit continuation = controller.acquireForContinuation(classify("/a"), now);
        controller.cancel(permit);
        controller.release(permit, now);
        now += 7 * MILLISECOND;

        assertThat(controller.tryAcquire(classify("/a"), now)).isNull();
        assertThat(controller.getStatistics(now).oldestRunning()).isEqualTo(Duration.ofMillis(7));
        assertThat(controller.getRoutesByThread()).containsOnlyKeys(Thread.currentThread());
        controller.release(continuation, now);
        assertThat(controller.getRunningCount()).isZero();
        assertThat(controller.getCompletedCount()).isZero();
    }

    @Test
    void millionDistinctRoutesLeaveTheTableBoundedAndIsolationWorking() {
        configure(200);
        Flow stale = classify("/stale");
        int hungCount = 0;
        for (int i = 0; i < 1_000_000; i++) {
            controller.release(acquire("/scan" + i), now);
            if (i % 2000 == 0) {
                controller.release(acquire("/steady"), now);
                hungCount += controller.tryAcquire(classify("/hung"), now) == null ? 0 : 1;
                advance(20);
            }
        }

        assertThat(hungCount).isBetween(150, 190);
        assertThat(controller.getStatistics(now).routes()).hasSizeLessThanOrEqualTo(RouteTable.MAX_ROUTE_COUNT);
        assertThat(controller.tryAcquire(stale, now)).isNotNull();
        assertThat(controller.getStatistics(now).routes())
                .extracting(RouteStatistics::template)
                .contains("/stale", "/hung");
    }

    @Test
    void tableFullOfWaitingRoutesStaysBoundedAndLosesNoRequest() {
        int routeCount = 5000;
        IntStream.range(0, routeCount).forEach(i -> enqueue("/r" + i));

        assertThat(controller.getStatistics(now).routes()).hasSize(RouteTable.MAX_ROUTE_COUNT + 1);
        controller.rejectAll(RejectionReason.SHUTDOWN, now);
        assertThat(controller.getRejectedCount(RejectionReason.SHUTDOWN)).isEqualTo(routeCount);
        assertThat(controller.getWaitingCount()).isZero();
    }

    @Test
    void logLinesAreRateLimited() {
        configure(200, "routeLimits", "/*=1");
        acquire("/a");
        IntStream.range(0, 100).forEach(i -> enqueue("/r\n" + i));
        advance(2000);

        assertThat(log.lines)
                .hasSize(20)
                .allSatisfy(line -> assertThat(line).contains("routeLimits").hasLineCount(1));
    }

    private void configure(int permitCount, String... namesAndValues) {
        Settings settings = Settings.defaults();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings = settings.with(namesAndValues[i], namesAndValues[i + 1]);
        }
        controller.configure(new AdmissionConfig(settings, permitCount, 8192));
    }

    private Flow classify(String path) {
        return controller.classify(new RouteKey("/", "GET", path), path, now);
    }

    private Permit acquire(String path) {
        Permit permit = controller.tryAcquire(classify(path), now);
        assertThat(permit != null).isTrue();
        return permit;
    }

    private TestRequest enqueue(String path) {
        TestRequest request = new TestRequest(now, true);
        assertThat(controller.enqueue(classify(path), request, now)).isNull();
        return request;
    }

    private List<TestRequest> enqueueMany(String path, int count) {
        return IntStream.range(0, count).mapToObj(_ -> enqueue(path)).toList();
    }

    private List<WaitingRequest> admitAll() {
        List<WaitingRequest> admitted = new ArrayList<>();
        while (controller.hasAdmissibleRequest()) {
            Admission admission = controller.poll(now);
            admitted.add(admission.request());
            controller.release(admission.permit(), now);
        }
        return admitted;
    }

    private void advance(int millis) {
        for (int elapsed = 0; elapsed < millis; elapsed += 2) {
            now += 2 * MILLISECOND;
            controller.tick(true, false, now);
        }
    }
}
