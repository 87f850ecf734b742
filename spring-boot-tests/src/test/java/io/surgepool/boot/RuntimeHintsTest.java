package io.surgepool.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.tomcat.internal.coyote.TomcatMember;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.aot.AotServices;

class RuntimeHintsTest {
    @ParameterizedTest
    @EnumSource(TomcatMember.class)
    @SuppressWarnings({"deprecation", "removal"}) // The predicates that Spring 6 and 7 have in common.
    void reflectedMemberHasAHint(TomcatMember member) throws ReflectiveOperationException {
        RuntimeHints hints = new RuntimeHints();
        AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(registrar -> registrar.getClass().getName().startsWith("io.surgepool."))
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));
        Class<?> owner = Class.forName(member.getClassName());

        assertThat(
                        switch (member.getKind()) {
                            case FIELD ->
                                RuntimeHintsPredicates.reflection()
                                        .onField(owner.getDeclaredField(member.getMemberName()));
                            case METHOD ->
                                RuntimeHintsPredicates.reflection()
                                        .onMethod(findMethod(owner, member.getMemberName()))
                                        .invoke();
                        })
                .accepts(hints)
                .rejects(new RuntimeHints());
    }

    private static Method findMethod(Class<?> owner, String name) {
        return Arrays.stream(owner.getDeclaredMethods())
                .filter(method -> method.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
