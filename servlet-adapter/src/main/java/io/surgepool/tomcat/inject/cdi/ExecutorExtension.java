package io.surgepool.tomcat.inject.cdi;

import io.surgepool.tomcat.inject.ExecutorDirectory;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.inject.Named;
import jakarta.inject.Qualifier;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Makes each pool and partition a bean, for {@code @Inject @Named("web") ExecutorService}. Where the application has an
 * executor bean of the same name, its own is used.
 */
public final class ExecutorExtension implements Extension {
    private static final FromTomcat FROM_TOMCAT = LastBean.class.getAnnotation(FromTomcat.class);

    private final Set<String> providedNames = ConcurrentHashMap.newKeySet();
    private final InjectionPointCollector injectionPoints = new InjectionPointCollector();
    private volatile @Nullable ExecutorDirectory directory;

    /** CDI gives {@code @Default} to a bean with only {@code @Named}, and that would clash with the application's. */
    @Qualifier
    @Retention(RetentionPolicy.RUNTIME)
    public @interface FromTomcat {}

    /** The type of a bean that is added after all others. No later event comes before CDI's own validation. */
    @FromTomcat
    private static final class LastBean {}

    void recordBean(@Observes ProcessBean<?> event) {
        Bean<?> bean = event.getBean();
        bean.getInjectionPoints().forEach(injectionPoints::add);
        if (bean.getTypes().contains(Executor.class) || bean.getTypes().contains(ExecutorService.class)) {
            if (bean.getName() != null) {
                providedNames.add(bean.getName());
            }
            bean.getQualifiers().stream()
                    .filter(Named.class::isInstance)
                    .forEach(named -> providedNames.add(((Named) named).value()));
        }
        ExecutorDirectory currentDirectory = directory;
        if (currentDirectory != null && bean.getTypes().contains(LastBean.class)) {
            injectionPoints.reportUnknownNames(providedNames, currentDirectory, event::addDefinitionError);
        }
    }

    void addBeans(@Observes @Priority(Integer.MAX_VALUE) AfterBeanDiscovery event, BeanManager beans) {
        ExecutorDirectory currentDirectory;
        try {
            currentDirectory = ExecutorDirectory.current();
        } catch (NoClassDefFoundError _) {
            // The application's unit tests, for instance.
            return;
        }
        directory = currentDirectory;
        currentDirectory.context().ifPresent(context -> injectionPoints.addWebComponents(context, beans));
        for (String name : currentDirectory.names()) {
            if (!providedNames.contains(name)) {
                ExecutorService executor = currentDirectory.get(name);
                // A qualifier but no bean name, which a bean of another type may have.
                event.addBean()
                        .id(getClass().getName() + ":" + name)
                        .types(ExecutorService.class, Executor.class, Object.class)
                        .qualifiers(NamedLiteral.of(name), FROM_TOMCAT, Any.Literal.INSTANCE)
                        .createWith(creation -> executor);
            }
        }
        event.addBean()
                .id(LastBean.class.getName())
                .types(LastBean.class)
                .qualifiers(FROM_TOMCAT)
                .createWith(creation -> new LastBean());
    }
}
