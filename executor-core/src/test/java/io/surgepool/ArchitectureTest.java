package io.surgepool;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The import rules of docs/architecture.md. */
class ArchitectureTest {
    private static final int MAX_CLASSES_PER_PACKAGE = 15;
    private static final Set<String> SHARED = Set.of("util", "config", "monitor");

    /** Each package's last name, and the packages that it may import besides {@link #SHARED}. */
    private static final Map<String, String> ALLOWED_IMPORTS = Map.ofEntries(
            Map.entry("micrometer", "surgepool"),
            Map.entry("surgepool", "engine diagnostics worker partition tuning metrics queue bridge"),
            Map.entry("engine", "diagnostics worker partition tuning metrics queue bridge limit"),
            Map.entry("diagnostics", "worker partition metrics queue route"),
            Map.entry("worker", "partition tuning metrics queue"),
            Map.entry("partition", "tuning metrics queue limit"),
            Map.entry("admission", "route limit metrics"),
            Map.entry("metrics", "bridge route"),
            Map.entry("bridge", "route"),
            Map.entry("route", ""),
            Map.entry("limit", ""),
            Map.entry("tuning", ""),
            Map.entry("queue", ""),
            Map.entry("config", ""),
            Map.entry("monitor", ""),
            Map.entry("util", ""));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.surgepool");

    private static String getLayer(JavaClass type) {
        return type.getPackageName().substring(type.getPackageName().lastIndexOf('.') + 1);
    }

    @Test
    void packagesImportOnlyTheLayersBelow() {
        for (JavaClass type : CLASSES) {
            String layer = getLayer(type);
            assertThat(ALLOWED_IMPORTS).containsKey(layer);
            List<String> allowed = List.of((layer + " " + ALLOWED_IMPORTS.get(layer)).split(" "));
            assertThat(type.getDirectDependenciesFromSelf())
                    .filteredOn(dependency ->
                            dependency.getTargetClass().getPackageName().startsWith("io.surgepool"))
                    .filteredOn(dependency -> !SHARED.contains(getLayer(dependency.getTargetClass())))
                    .filteredOn(dependency -> !allowed.contains(getLayer(dependency.getTargetClass())))
                    .isEmpty();
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void onlyTheMeterBinderUsesALibrary() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.surgepool.micrometer")
                .should()
                .dependOnClassesThat()
                .resideOutsideOfPackages("io.surgepool..", "java..", "jdk.jfr..", "org.jspecify..")
                .check(CLASSES);
    }

    @Test
    void packagesStaySmall() {
        Map<String, Long> classCounts = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));

        assertThat(classCounts)
                .isNotEmpty()
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MAX_CLASSES_PER_PACKAGE));
    }
}
