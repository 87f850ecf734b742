package io.surgepool.spring;

import io.surgepool.tomcat.internal.coyote.TomcatMember;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;

/** Registers every {@link TomcatMember} for reflection in a native image. */
final class SurgepoolRuntimeHints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        for (TomcatMember member : TomcatMember.values()) {
            hints.reflection().registerType(TypeReference.of(member.getClassName()), type -> {
                switch (member.getKind()) {
                    case FIELD -> type.withField(member.getMemberName());
                    // A method is found by name, because its signature can differ between Tomcat versions.
                    case METHOD ->
                        type.withMembers(MemberCategory.INVOKE_DECLARED_METHODS, MemberCategory.INVOKE_PUBLIC_METHODS);
                }
            });
        }
    }
}
