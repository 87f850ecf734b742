package io.surgepool.tomcat;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Enforces the adapter's package rules, which docs/architecture.md lists. */
class ArchitectureTest {
    private static final String ROOT = "io.surgepool.tomcat";
    private static final int MAX_CLASSES_PER_PACKAGE = 15;
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT);

    /** Package names relative to the root, which is "". */
    private static final Map<String, List<String>> ALLOWED_IMPORTS = Map.ofEntries(
            Map.entry("", List.of(".internal.shutdown", ".internal.runtime", ".internal.request", ".internal.support")),
            Map.entry(".inject", List.of("", ".internal.support")),
            Map.entry(".inject.cdi", List.of(".inject")),
            Map.entry(".status", List.of("", ".internal.support")),
            Map.entry(
                    ".internal.shutdown",
                    List.of(".internal.runtime", ".internal.request", ".internal.coyote", ".internal.support")),
            Map.entry(
                    ".internal.runtime",
                    List.of(".internal.request", ".internal.dispatch", ".internal.coyote", ".internal.support")),
            Map.entry(".internal.request", List.of(".internal.dispatch", ".internal.route", ".internal.coyote")),
            Map.entry(".internal.dispatch", List.of(".internal.coyote")),
            Map.entry(".internal.route", List.of(".internal.support")),
            Map.entry(".internal.coyote", List.of()),
            Map.entry(".internal.support", List.of()));

    @Test
    void packagesImportOnlyWhatTheyMay() {
        for (JavaClass origin : CLASSES) {
            String originPackage = origin.getPackageName().substring(ROOT.length());
            assertThat(ALLOWED_IMPORTS).containsKey(originPackage);
            assertThat(origin.getDirectDependenciesFromSelf().stream()
                            .map(dependency -> dependency.getTargetClass().getPackageName())
                            .filter(name -> name.startsWith(ROOT) && !name.equals(origin.getPackageName()))
                            .map(name -> name.substring(ROOT.length())))
                    .as(origin.getName())
                    .isSubsetOf(ALLOWED_IMPORTS.get(originPackage));
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.surgepool.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void packagesAreSmall() {
        assertThat(CLASSES.stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                        .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MAX_CLASSES_PER_PACKAGE));
    }

    @Test
    void onlyCoyotePackageReadsFieldsByReflection() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".internal.coyote")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Field.class)
                .check(CLASSES);
    }
}
