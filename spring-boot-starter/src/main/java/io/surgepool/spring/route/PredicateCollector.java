package io.surgepool.spring.route;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.http.HttpMethod;

/**
 * Collects the patterns of a router function. Spring MVC and WebFlux declare the same visitor methods in unrelated
 * interfaces, so this class has the methods and a subclass for each adds the interfaces.
 *
 * <p>Each visited predicate leaves one operand on the stack: the alternatives that satisfy it. The operands of the
 * enclosing {@code nest} calls stay below it.
 */
@SuppressWarnings("UnusedVariable")
abstract class PredicateCollector {
    private static final List<HandlerPattern> UNCONSTRAINED = List.of(HandlerPattern.ANY);

    private final Deque<List<HandlerPattern>> operands = new ArrayDeque<>(List.of(UNCONSTRAINED));
    private final List<HandlerPattern> patterns = new ArrayList<>();

    final List<HandlerPattern> getPatterns() {
        return patterns;
    }

    /** Joins the predicate just visited to the enclosing ones. */
    final void enterScope() {
        List<HandlerPattern> inner = operands.pop();
        operands.push(combine(operands.element(), inner));
    }

    final void exitScope() {
        operands.pop();
    }

    /** Adds a route for the predicate just visited. */
    final void addRoute() {
        List<HandlerPattern> own = operands.pop();
        for (HandlerPattern alternative : own) {
            // With no path of its own, a route takes everything below the enclosing prefix.
            HandlerPattern route =
                    alternative.path().isEmpty() ? new HandlerPattern(alternative.methods(), "/**") : alternative;
            patterns.addAll(combine(operands.element(), List.of(route)));
        }
    }

    final void addUnknownRoute() {
        pushUnconstrained();
        addRoute();
    }

    final void pushUnconstrained() {
        operands.push(UNCONSTRAINED);
    }

    private static List<HandlerPattern> combine(List<HandlerPattern> left, List<HandlerPattern> right) {
        return left.stream()
                .flatMap(first -> right.stream().map(second -> combine(first, second)))
                .distinct()
                .toList();
    }

    private static HandlerPattern combine(HandlerPattern first, HandlerPattern second) {
        Set<String> methods = new HashSet<>(first.methods());
        methods.addAll(second.methods());
        return new HandlerPattern(methods, (first.path() + second.path()).replace("//", "/"));
    }

    public void method(Set<HttpMethod> methods) {
        operands.push(List.of(new HandlerPattern(HandlerPattern.of(methods, "/").methods(), "")));
    }

    public void path(String pattern) {
        operands.push(List.of(HandlerPattern.of(Set.of(), pattern)));
    }

    public void pathExtension(String extension) {
        pushUnconstrained();
    }

    public void header(String name, String value) {
        pushUnconstrained();
    }

    /** Spring MVC's name for {@link #queryParam}. */
    public void param(String name, String value) {
        pushUnconstrained();
    }

    public void queryParam(String name, String value) {
        pushUnconstrained();
    }

    /** The visitor interfaces have this method from Spring 7. */
    public void version(String version) {
        pushUnconstrained();
    }

    public void startAnd() {}

    public void and() {}

    public void endAnd() {
        List<HandlerPattern> right = operands.pop();
        operands.push(combine(operands.pop(), right));
    }

    public void startOr() {}

    public void or() {}

    public void endOr() {
        List<HandlerPattern> right = operands.pop();
        operands.push(Stream.concat(operands.pop().stream(), right.stream())
                .distinct()
                .toList());
    }

    public void startNegate() {}

    public void endNegate() {
        operands.pop();
        pushUnconstrained();
    }

    public void attributes(Map<String, Object> attributes) {}
}
