package io.surgepool.bench;

/** One kind of work. The command line picks it by its name or its group. */
public interface Shape {
    String name();

    String group();

    String description();

    /** A shape with no parameters. */
    record Plain(String name, String group, String description) implements Shape {}
}
