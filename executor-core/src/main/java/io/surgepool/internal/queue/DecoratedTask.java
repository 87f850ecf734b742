package io.surgepool.internal.queue;

/** What is queued for a task when there is a task decorator. */
public record DecoratedTask(Runnable submitted, Runnable decorated) implements Runnable {
    /** Returns the task as it was submitted. */
    public static Runnable unwrap(Runnable queued) {
        return queued instanceof DecoratedTask wrapper ? wrapper.submitted : queued;
    }

    @Override
    public void run() {
        decorated.run();
    }
}
