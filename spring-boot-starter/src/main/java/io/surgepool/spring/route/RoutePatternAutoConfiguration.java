package io.surgepool.spring.route;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes Spring's request mappings the application's routes. It also applies in a WAR on a Tomcat with Surgepool. */
@AutoConfiguration
@ConditionalOnWebApplication
@ConditionalOnClass(name = "org.apache.catalina.Context")
public final class RoutePatternAutoConfiguration {

    @Bean
    PatternPublisher surgepoolPatternPublisher(ApplicationContext application) {
        return new PatternPublisher(application);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.web.embedded.tomcat.ConfigurableTomcatWebServerFactory")
    static final class Boot3 {
        @Bean
        WebServerFactoryCustomizer<org.springframework.boot.web.embedded.tomcat.ConfigurableTomcatWebServerFactory>
                surgepoolRouteCustomizer(PatternPublisher publisher) {
            return factory -> factory.addContextCustomizers(publisher::recordTomcatContext);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory")
    static final class Boot4 {
        @Bean
        WebServerFactoryCustomizer<org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory>
                surgepoolRouteCustomizer(PatternPublisher publisher) {
            return factory -> factory.addContextCustomizers(publisher::recordTomcatContext);
        }
    }
}
