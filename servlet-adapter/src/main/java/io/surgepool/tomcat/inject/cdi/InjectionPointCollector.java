package io.surgepool.tomcat.inject.cdi;

import io.surgepool.tomcat.inject.ExecutorDirectory;
import jakarta.enterprise.inject.spi.AnnotatedField;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.lang.reflect.Member;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.Wrapper;
import org.jspecify.annotations.Nullable;

/** The executor names that an application injects, each with one member that uses it. */
final class InjectionPointCollector {
    private static final Set<Type> TYPES = Set.of(ExecutorService.class, Executor.class);

    private final Map<String, String> membersByName = new ConcurrentHashMap<>();

    void add(InjectionPoint point) {
        // With any other qualifier it is not one of Surgepool's beans.
        if (TYPES.contains(point.getType())
                && point.getQualifiers().size() == 1
                && point.getQualifiers().iterator().next() instanceof Named named) {
            add(named, point.getMember());
        }
    }

    private void add(Named named, @Nullable Member member) {
        if (member != null) {
            membersByName.put(named.value().isEmpty() ? member.getName() : named.value(), member.toString());
        }
    }

    /** Servlets, filters and listeners are seldom beans, and CDI does not look at them until Tomcat creates one. */
    void addWebComponents(Context context, BeanManager beans) {
        Stream.of(
                        Arrays.stream(context.findChildren()).map(servlet -> ((Wrapper) servlet).getServletClass()),
                        Arrays.stream(context.findFilterDefs()).map(filter -> filter.getFilterClass()),
                        Arrays.stream(context.findApplicationListeners()))
                .flatMap(names -> names)
                .filter(Objects::nonNull)
                .flatMap(name -> findFields(name, context.getLoader().getClassLoader(), beans))
                .filter(field -> TYPES.contains(field.getBaseType())
                        && field.isAnnotationPresent(Inject.class)
                        && field.isAnnotationPresent(Named.class))
                .forEach(field -> add(field.getAnnotation(Named.class), field.getJavaMember()));
    }

    private static Stream<? extends AnnotatedField<?>> findFields(String name, ClassLoader loader, BeanManager beans) {
        try {
            return beans.createAnnotatedType(Class.forName(name, false, loader)).getFields().stream();
        } catch (ClassNotFoundException | LinkageError | RuntimeException _) {
            // Tomcat reports such a class when it needs it. That need not be at deployment.
            return Stream.empty();
        }
    }

    void reportUnknownNames(Set<String> providedNames, ExecutorDirectory directory, Consumer<Throwable> errors) {
        membersByName.forEach((name, member) -> {
            if (!providedNames.contains(name) && !directory.names().contains(name)) {
                errors.accept(new IllegalArgumentException(
                        "Cannot inject " + member + ". " + directory.describeUnknown(name)));
            }
        });
    }
}
