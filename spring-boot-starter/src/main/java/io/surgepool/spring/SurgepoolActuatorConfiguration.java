package io.surgepool.spring;

import io.micrometer.observation.ObservationRegistry;
import io.surgepool.spring.actuate.ReactiveRejectionObserver;
import io.surgepool.spring.actuate.ServletRejectionObserver;
import io.surgepool.spring.actuate.StallDetector;
import io.surgepool.spring.actuate.SurgepoolEndpoint;
import io.surgepool.tomcat.internal.request.AdmissionValve;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.http.server.observation.DefaultServerRequestObservationConvention;
import org.springframework.http.server.observation.ServerRequestObservationConvention;

/** The Actuator's part of the auto-configuration. Boot 4 moved the health types, so each line has its own indicator. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType")
final class SurgepoolActuatorConfiguration {
    private static final String OBSERVATION_NAME_PROPERTY = "management.observations.http.server.requests.name";

    @Bean
    ProbeExemption surgepoolProbeExemption(
            TomcatPools pools, ObjectProvider<PathMappedEndpoints> endpoints, Environment environment) {
        return new ProbeExemption(pools, endpoints, environment);
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    SurgepoolEndpoint surgepoolEndpoint(TomcatPools pools) {
        return new SurgepoolEndpoint(pools::all);
    }

    /** Lazy, so that it exists only for an enabled indicator. */
    @Bean
    @Lazy
    StallDetector surgepoolStallDetector(TomcatPools pools, Environment environment) {
        return StallDetector.start(
                pools::all,
                new SurgepoolProperties(environment)
                        .find(StallDetector.TIMEOUT_PROPERTY, Duration.class)
                        .orElse(StallDetector.DEFAULT_TIMEOUT));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static final class Boot3Health {
        @Bean
        @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator("surgepool")
        org.springframework.boot.actuate.health.HealthIndicator surgepoolHealthIndicator(StallDetector detector) {
            return () -> {
                StallDetector.Result result = detector.checkPools();
                return org.springframework.boot.actuate.health.Health.status(result.stalled() ? "DOWN" : "UP")
                        .withDetails(result.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static final class Boot4Health {
        @Bean
        @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator("surgepool")
        org.springframework.boot.health.contributor.HealthIndicator surgepoolHealthIndicator(StallDetector detector) {
            return () -> {
                StallDetector.Result result = detector.checkPools();
                return org.springframework.boot.health.contributor.Health.status(result.stalled() ? "DOWN" : "UP")
                        .withDetails(result.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static final class ServletRejections {
        @Bean
        SmartInitializingSingleton surgepoolRejectionObserver(
                TomcatPools pools,
                ObjectProvider<ObservationRegistry> registries,
                ObjectProvider<ServerRequestObservationConvention> conventions,
                Environment environment) {
            // Boot 3 has a convention bean only if the application defines one.
            String name = environment.getProperty(OBSERVATION_NAME_PROPERTY, "http.server.requests");
            return () -> registries.ifUnique(registry -> addRejectionListener(
                    pools,
                    new ServletRejectionObserver(
                            registry,
                            conventions.getIfUnique(() -> new DefaultServerRequestObservationConvention(name)))));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static final class ReactiveRejections {
        @Bean
        SmartInitializingSingleton surgepoolRejectionObserver(
                TomcatPools pools,
                ObjectProvider<ObservationRegistry> registries,
                ObjectProvider<org.springframework.http.server.reactive.observation.ServerRequestObservationConvention>
                        conventions) {
            return () -> registries.ifUnique(registry -> conventions.ifUnique(
                    convention -> addRejectionListener(pools, new ReactiveRejectionObserver(registry, convention))));
        }
    }

    private static void addRejectionListener(
            TomcatPools pools, BiConsumer<HttpServletRequest, HttpServletResponse> listener) {
        pools.findServer().ifPresent(server -> AdmissionValve.addRejectionListener(server.service(), listener));
    }
}
