package io.surgepool.spring;

import io.surgepool.spring.TomcatPools.EmbeddedServer;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnNotWarDeployment;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Runs the application's embedded Tomcat on Surgepool. No bean here is an {@code Executor}, since one would make Boot
 * omit its {@code applicationTaskExecutor}.
 */
@AutoConfiguration
@ConditionalOnClass(name = "org.apache.catalina.startup.Tomcat")
public final class SurgepoolAutoConfiguration {

    /** Unconditional, so that an application that injects it also starts with Surgepool off. */
    @Bean
    TomcatPools surgepoolTomcatPools(Environment environment) {
        return new TomcatPools(new SurgepoolProperties(environment));
    }

    // Not @ConditionalOnProperty, which would read a misspelt "true" as "false".
    static final class EnabledCondition implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return new SurgepoolProperties(context.getEnvironment()).isEnabled();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication
    @ConditionalOnNotWarDeployment
    @Conditional(EnabledCondition.class)
    @Import(SurgepoolActuatorConfiguration.class)
    static final class EmbeddedTomcat {
        @Bean
        SmartInitializingSingleton surgepoolGracefulShutdown(
                TomcatPools pools, ConfigurableApplicationContext context) {
            return () -> pools.findServer()
                    .filter(EmbeddedServer::gracefulShutdown)
                    .ifPresent(server ->
                            DrainingShutdown.install(server, (DefaultSingletonBeanRegistry) context.getBeanFactory()));
        }

        @Bean
        ShutdownDelayListener surgepoolShutdownDelay(TomcatPools pools, ApplicationContext context) {
            return new ShutdownDelayListener(pools, context);
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(name = "org.springframework.boot.web.embedded.tomcat.ConfigurableTomcatWebServerFactory")
        static final class Boot3 {
            @Bean
            WebServerFactoryCustomizer<org.springframework.boot.web.embedded.tomcat.ConfigurableTomcatWebServerFactory>
                    surgepoolTomcatCustomizer(TomcatPools pools) {
                return factory -> factory.addContextCustomizers(application -> pools.install(application, factory));
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(name = "org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory")
        static final class Boot4 {
            @Bean
            WebServerFactoryCustomizer<org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory>
                    surgepoolTomcatCustomizer(TomcatPools pools) {
                return factory -> factory.addContextCustomizers(application -> pools.install(application, factory));
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
        static final class Micrometer {
            @Bean
            PoolMeters surgepoolMeters(TomcatPools pools) {
                return new PoolMeters(pools);
            }
        }
    }
}
