package io.surgepool.internal.metrics;

import io.surgepool.internal.bridge.RequestSource;
import io.surgepool.internal.route.RouteKey;
import io.surgepool.monitor.RejectionReason;
import io.surgepool.monitor.RequestStatistics;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The counters and timings of one partition, and the server's requests that count towards them. */
public final class TaskMetrics {
    public final LongAdder failedCount = new LongAdder();
    public final LongAdder rejectedCount = new LongAdder();
    public final LongAdder shedCount = new LongAdder();

    /** The run time of all tasks, the server's included. It may overflow, so use only differences. */
    public final LongAdder totalRunNanos = new LongAdder();

    public final DurationRecorder queueWaits;
    public final DurationRecorder runTimes;
    private volatile @Nullable RequestSource requests;

    public TaskMetrics(int cores) {
        queueWaits = new DurationRecorder(cores);
        runTimes = new DurationRecorder(cores);
    }

    public void setRequestSource(RequestSource source) {
        requests = source;
    }

    public boolean isServerTask(Runnable task) {
        RequestSource source = requests;
        return source != null && source.isServerTask(task);
    }

    public int getQueueSizeAdjustment() {
        RequestSource source = requests;
        return source != null ? source.getQueueSizeAdjustment() : 0;
    }

    public RequestStatistics getRequestStatistics() {
        RequestSource source = requests;
        return source != null ? source.getStatistics() : RequestStatistics.NONE;
    }

    public Map<Thread, RouteKey> getRoutesByThread() {
        RequestSource source = requests;
        return source != null ? source.getRoutesByThread() : Map.of();
    }

    public TaskCounts getCounts(long completedCount) {
        long rejected = rejectedCount.sum();
        long shed = shedCount.sum();
        RequestSource source = requests;
        if (source != null) {
            for (RejectionReason reason : RejectionReason.values()) {
                switch (reason) {
                    case QUEUE_TIMEOUT -> shed += source.getRejectedCount(reason);
                    case QUEUE_FULL, CONNECTION_LIMIT, MEMORY_LIMIT, SHUTDOWN ->
                        rejected += source.getRejectedCount(reason);
                    case CLIENT_DISCONNECTED -> {}
                }
            }
        }
        return new TaskCounts(completedCount, failedCount.sum(), rejected, shed);
    }

    public long getRejectedOrShedCount() {
        TaskCounts counts = getCounts(0);
        return counts.rejected() + counts.shed();
    }
}
