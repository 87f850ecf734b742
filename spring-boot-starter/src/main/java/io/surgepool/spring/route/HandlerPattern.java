package io.surgepool.spring.route;

import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The requests that a handler takes.
 *
 * @param methods empty for every method
 * @param path a Spring path pattern, or empty for every path
 */
record HandlerPattern(Set<String> methods, String path) {
    /** Stands for a handler whose paths cannot be listed. */
    static final HandlerPattern ANY = new HandlerPattern(Set.of(), "");

    static HandlerPattern of(Collection<?> methods, String path) {
        return new HandlerPattern(
                methods.stream().map(Object::toString).collect(Collectors.toUnmodifiableSet()),
                path.startsWith("/") ? path : "/" + path);
    }

    boolean matchesEveryPath() {
        return path.isEmpty() || path.equals("/**") || path.startsWith("/{*");
    }
}
