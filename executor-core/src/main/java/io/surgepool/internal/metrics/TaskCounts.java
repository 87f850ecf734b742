package io.surgepool.internal.metrics;

/** The number of tasks with each outcome. {@code rejected} and {@code shed} include a server's requests. */
public record TaskCounts(long completed, long failed, long rejected, long shed) {
    public TaskCounts plus(TaskCounts other) {
        return new TaskCounts(
                completed + other.completed, failed + other.failed, rejected + other.rejected, shed + other.shed);
    }
}
