package io.surgepool.internal.worker;

import org.jspecify.annotations.Nullable;

/** The properties of a thread that a task can change, and that are reset before the next task. */
record ThreadState(Thread thread, @Nullable ClassLoader loader, String name, int priority) {

    static ThreadState capture() {
        Thread thread = Thread.currentThread();
        return new ThreadState(thread, thread.getContextClassLoader(), thread.getName(), thread.getPriority());
    }

    @SuppressWarnings("ThreadPriorityCheck")
    void restore() {
        if (thread.getContextClassLoader() != loader) {
            thread.setContextClassLoader(loader);
        }
        if (!thread.getName().equals(name)) {
            thread.setName(name);
        }
        if (thread.getPriority() != priority) {
            thread.setPriority(priority);
        }
    }
}
