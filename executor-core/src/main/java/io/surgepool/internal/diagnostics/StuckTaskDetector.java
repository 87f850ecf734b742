package io.surgepool.internal.diagnostics;

import io.surgepool.config.Setting;
import io.surgepool.internal.util.Ticker;
import io.surgepool.internal.worker.RunningTask;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Finds the tasks that have run for longer than {@code stuckThreshold}. A pause of the whole process does not count. It
 * is recognized by the maintenance loop waking late.
 */
public final class StuckTaskDetector {
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int MAX_PAUSES = 64;

    private record Pause(long startNanos, long endNanos) {}

    private final Ticker ticker;
    private final Deque<Pause> pauses = new ArrayDeque<>();
    private boolean timerParked;
    private long deadlineNanos;

    public StuckTaskDetector(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Called by the maintenance loop before it parks. */
    public synchronized void recordPark(long delayNanos) {
        deadlineNanos = ticker.readNanos() + delayNanos;
        timerParked = true;
    }

    public synchronized void recordUnpark() {
        updatePauses(ticker.readNanos());
        timerParked = false;
    }

    private void updatePauses(long nowNanos) {
        if (timerParked && nowNanos - deadlineNanos > MIN_PAUSE_NANOS) {
            pauses.addLast(new Pause(deadlineNanos, nowNanos));
            deadlineNanos = nowNanos;
            if (pauses.size() > MAX_PAUSES) {
                pauses.removeFirst();
            }
        }
    }

    synchronized List<RunningTask> selectStuckTasks(List<RunningTask> tasks) {
        long nowNanos = ticker.readNanos();
        // After a pause, this thread may run before the maintenance loop does.
        updatePauses(nowNanos);
        return tasks.stream().filter(task -> isStuck(task, nowNanos)).toList();
    }

    private boolean isStuck(RunningTask task, long nowNanos) {
        Duration threshold = task.partition().getSettings().get(Setting.STUCK_THRESHOLD);
        long activeNanos = task.runningNanos();
        for (Pause pause : pauses) {
            long sinceStartNanos = task.runningNanos() - (nowNanos - pause.endNanos);
            activeNanos -= Math.clamp(sinceStartNanos, 0, pause.endNanos - pause.startNanos);
        }
        return !threshold.isNegative() && activeNanos >= threshold.toNanos();
    }
}
