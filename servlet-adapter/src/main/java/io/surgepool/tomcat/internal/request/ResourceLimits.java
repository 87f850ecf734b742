package io.surgepool.tomcat.internal.request;

import io.surgepool.internal.admission.AdmissionController;
import io.surgepool.internal.admission.WaitingRequest;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.tomcat.internal.coyote.Http2Connection;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;

/**
 * Tracks what the suspended requests of one executor hold, and rejects the least useful ones before they exhaust the
 * heap or a connector's {@code maxConnections}.
 *
 * <p>It also keeps HTTP/2 uploads moving. Tomcat gives a whole connection the flow-control window of one stream, so the
 * unread body of a suspended request can starve a running one. Such a connection gets a window for every stream, which
 * lets each suspended upload on it fill its buffers. That heap is counted before the window is granted.
 *
 * <p>Any thread may add and remove requests. Only the timer calls {@link #enforce}.
 */
final class ResourceLimits {
    /** A processor with its buffers, and the socket's buffers. */
    private static final long BYTES_PER_REQUEST = 60 * 1024;

    private static final double CONNECTION_THRESHOLD = 0.95;
    private static final double MIN_WAITING_SHARE_OF_CONNECTIONS = 0.1;
    private static final long MIN_WAIT_FOR_CONNECTION_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final double HEAP_PRESSURE_THRESHOLD = 0.9;
    private static final int HEAP_DIVISOR = 2;
    private static final int HEAP_DIVISOR_UNDER_PRESSURE = 8;

    private final AdmissionController controller;
    private final UploadWindows windows;
    private final Set<SuspendedRequest> suspended = ConcurrentHashMap.newKeySet();
    private final Set<SuspendedRequest> closing = ConcurrentHashMap.newKeySet();
    private volatile long heapBudgetBytes = Runtime.getRuntime().maxMemory() / HEAP_DIVISOR;
    private volatile long uploadBytes;

    ResourceLimits(AdmissionController controller, Executor overflow) {
        this.controller = controller;
        this.windows = new UploadWindows(overflow);
    }

    void add(SuspendedRequest request) {
        if (suspended.add(request) && request.upload != null) {
            windows.addUploads(request.upload, 0, 1);
        }
    }

    void remove(SuspendedRequest request) {
        if (suspended.remove(request) && request.upload != null) {
            windows.addUploads(request.upload, 0, -1);
        }
    }

    void recordRejection(SuspendedRequest request, RejectionReason reason) {
        remove(request);
        if (reason == RejectionReason.CONNECTION_LIMIT) {
            closing.add(request);
        }
    }

    void addRunningUploads(Http2Connection connection, int count) {
        windows.addUploads(connection, count, 0);
    }

    void requestWideWindow(Http2Connection connection) {
        windows.requestWideWindow(connection);
    }

    /** Call after each suspension, because a burst can fill the heap between two runs of {@link #enforce}. */
    void enforceHeapLimit(long nowNanos) {
        if (suspended.size() * BYTES_PER_REQUEST + uploadBytes > heapBudgetBytes) {
            controller.rejectLeastUseful(RejectionReason.MEMORY_LIMIT, _ -> true, nowNanos);
        }
    }

    void enforce(List<Connector> connectors, long nowNanos) {
        closing.removeIf(SuspendedRequest::isConnectionClosed);
        if (suspended.isEmpty()) {
            uploadBytes = 0;
            windows.widenPending();
            return;
        }
        heapBudgetBytes = computeHeapBudgetBytes();
        Set<SuspendedRequest> bufferedUploads = suspended.stream()
                .filter(request -> request.upload != null && windows.isWide(request.upload))
                .collect(Collectors.toSet());
        long excessBytes = suspended.size() * BYTES_PER_REQUEST + countBufferBytes(bufferedUploads) - heapBudgetBytes;
        while (excessBytes > 0 && rejectForHeap(bufferedUploads, nowNanos)) {
            bufferedUploads.retainAll(suspended);
            excessBytes = suspended.size() * BYTES_PER_REQUEST + countBufferBytes(bufferedUploads) - heapBudgetBytes;
        }
        uploadBytes = countBufferBytes(bufferedUploads);
        windows.widenPending();
        connectors.forEach(connector -> enforceConnectionLimit(connector, nowNanos));
    }

    private boolean rejectForHeap(Set<SuspendedRequest> bufferedUploads, long nowNanos) {
        return controller.rejectLeastUseful(
                RejectionReason.MEMORY_LIMIT,
                request -> bufferedUploads.isEmpty() || bufferedUploads.contains(request),
                nowNanos);
    }

    private static long countBufferBytes(Set<SuspendedRequest> uploads) {
        return uploads.stream()
                .mapToLong(request -> Objects.requireNonNull(request.upload).getStreamBufferBytes())
                .sum();
    }

    private static long computeHeapBudgetBytes() {
        long maxBytes = Runtime.getRuntime().maxMemory();
        long liveBytes = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getCollectionUsage)
                .filter(Objects::nonNull)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
        return maxBytes / (liveBytes > HEAP_PRESSURE_THRESHOLD * maxBytes ? HEAP_DIVISOR_UNDER_PRESSURE : HEAP_DIVISOR);
    }

    private void enforceConnectionLimit(Connector connector, long nowNanos) {
        if (!(connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol)
                || protocol.getMaxConnections() <= 0) {
            return;
        }
        Predicate<SuspendedRequest> holdsConnection =
                request -> request.holdsConnection() && request.adapter.getProtocol() == protocol;
        // A rejected upload keeps its connection until its body is discarded.
        long excessCount = protocol.getConnectionCount()
                - closing.stream().filter(holdsConnection).count()
                - (long) (CONNECTION_THRESHOLD * protocol.getMaxConnections());
        if (excessCount <= 0
                || suspended.stream().filter(holdsConnection).count()
                        < MIN_WAITING_SHARE_OF_CONNECTIONS * protocol.getMaxConnections()) {
            return;
        }
        // A backlog that clears within a second delays new connections no longer than that.
        Predicate<WaitingRequest> candidates = each -> each instanceof SuspendedRequest request
                && holdsConnection.test(request)
                && nowNanos - request.arrivalNanos >= MIN_WAIT_FOR_CONNECTION_LIMIT_NANOS;
        while (excessCount > 0
                && controller.rejectLeastUseful(RejectionReason.CONNECTION_LIMIT, candidates, nowNanos)) {
            excessCount--;
        }
    }
}
