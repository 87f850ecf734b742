package io.surgepool;

/** A task that does nothing, and is identified by its name. */
record NamedTask(String name) implements Runnable {
    @Override
    public void run() {}
}
