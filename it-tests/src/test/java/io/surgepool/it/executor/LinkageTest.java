package io.surgepool.it.executor;

import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Wars;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The jar is compiled against one Tomcat and runs on others. The JVM links a call only when it is first made, so a
 * signature that Tomcat has changed would otherwise show only on a rare path, such as under overload.
 */
class LinkageTest {
    /** A line of javap's constant pool: owner, member and descriptor. */
    private static final Pattern REFERENCE = Pattern.compile(
            "ref +#.*// ((?:org/apache|jakarta/servlet|io/surgepool/tomcat)/\\S+)\\.\"?([^\":]+)\"?:(\\S+)");

    @Test
    void everyMemberThatTheJarUsesExistsInThisTomcat() throws IOException {
        List<MatchResult> references =
                REFERENCE.matcher(disassembleJar()).results().toList();

        assertThat(references).anyMatch(reference -> reference.group(1).endsWith("/LifecycleState"));
        assertThat(references.stream()
                        .filter(reference -> !isResolvable(reference))
                        .map(MatchResult::group))
                .isEmpty();
    }

    private static String disassembleJar() throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("-v", "-cp", Wars.surgepoolJar().toString()));
        try (var jar = new JarFile(Wars.surgepoolJar())) {
            jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.startsWith("io/surgepool/tomcat/") && name.endsWith(".class"))
                    .forEach(name -> arguments.add(name.substring(0, name.lastIndexOf('.'))));
        }
        var text = new StringWriter();
        var out = new PrintWriter(text);
        assertThat(ToolProvider.findFirst("javap").orElseThrow().run(out, out, arguments.toArray(String[]::new)))
                .isZero();
        return text.toString();
    }

    private static boolean isResolvable(MatchResult reference) {
        try {
            Class<?> owner =
                    Class.forName(reference.group(1).replace('/', '.'), false, LinkageTest.class.getClassLoader());
            // Newer compilers name the interface as the owner of a method that it has from Object.
            return Stream.concat(listMembers(owner), listMembers(Object.class))
                    .anyMatch((reference.group(2) + reference.group(3))::equals);
        } catch (ClassNotFoundException missing) {
            return false;
        }
    }

    private static Stream<String> listMembers(Class<?> type) {
        return Stream.of(
                        Arrays.stream(type.getDeclaredFields())
                                .map(field -> field.getName() + field.getType().descriptorString()),
                        Arrays.stream(type.getDeclaredMethods())
                                .map(method -> method.getName()
                                        + formatDescriptor(method.getReturnType(), method.getParameterTypes())),
                        Arrays.stream(type.getDeclaredConstructors())
                                .map(constructor ->
                                        "<init>" + formatDescriptor(void.class, constructor.getParameterTypes())),
                        Stream.concat(
                                        Stream.<Class<?>>ofNullable(type.getSuperclass()),
                                        Arrays.stream(type.getInterfaces()))
                                .flatMap(LinkageTest::listMembers))
                .flatMap(members -> members);
    }

    private static String formatDescriptor(Class<?> result, Class<?>[] parameters) {
        return MethodType.methodType(result, parameters).toMethodDescriptorString();
    }
}
