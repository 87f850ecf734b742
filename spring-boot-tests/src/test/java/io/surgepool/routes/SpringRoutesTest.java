package io.surgepool.routes;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.surgepool.tomcat.internal.route.RouteResolver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** Each route is resolved before its handler has ever run. */
class SpringRoutesTest {
    private ConfigurableApplicationContext context;
    private RouteResolver resolver;

    @EnableAutoConfiguration
    @RestController
    static class Controller {
        @GetMapping({"/people/{login}", "/people/me", "/people/{login}/orders/{number:\\d+}"})
        String getPerson() {
            return "";
        }

        @PostMapping("/people/search")
        String searchPeople() {
            return "";
        }

        @RequestMapping({"/a/{x}/{y}", "/{x}/b/c", "/download/**"})
        String getOverlapping() {
            return "";
        }
    }

    static class MvcRouter {
        @Bean
        RouterFunction<ServerResponse> router() {
            return RouterFunctions.route()
                    .path(
                            "/fn/{tenant}",
                            nested -> nested.GET(
                                            "/items/{sku}",
                                            RequestPredicates.param("q", "1").negate(),
                                            _ -> ServerResponse.ok().build())
                                    .route(
                                            RequestPredicates.POST("/buy").or(RequestPredicates.PUT("/sell")),
                                            _ -> ServerResponse.ok().build()))
                    .build();
        }
    }

    static class WebFluxRouter {
        @Bean
        org.springframework.web.reactive.function.server.RouterFunction<?> router() {
            return org.springframework.web.reactive.function.server.RouterFunctions.route()
                    .path(
                            "/fn/{tenant}",
                            nested -> nested.GET("/items/{sku}", _ -> reactor.core.publisher.Mono.empty()))
                    .build();
        }
    }

    @RestController
    static class CatchAllController {
        @RequestMapping("/**")
        String forwardRequest(jakarta.servlet.http.HttpServletRequest request) {
            return String.valueOf(request.getRequestURI().startsWith("/inventory/"));
        }
    }

    private void startApplication(Class<?> configuration, String... properties) throws ReflectiveOperationException {
        List<String> arguments = new ArrayList<>(List.of(properties));
        arguments.replaceAll(property -> "--" + property);
        context = new SpringApplicationBuilder(Controller.class, configuration)
                .registerShutdownHook(false)
                .run(arguments.toArray(String[]::new));
        // The types of these objects are in different packages on each Boot line.
        Object server = context.getClass().getMethod("getWebServer").invoke(context);
        Tomcat tomcat = (Tomcat) server.getClass().getMethod("getTomcat").invoke(server);
        resolver = new RouteResolver(tomcat.getConnector());
    }

    @AfterEach
    void stopApplication() {
        context.close();
    }

    @SuppressWarnings("deprecation") // Tomcat 10.1.0 has no setMethod.
    private String resolveTemplate(String method, String path) {
        Request request = new Request();
        request.method().setString(method);
        request.requestURI().setBytes(path.getBytes(US_ASCII), 0, path.length());
        return resolver.resolve(request).key().template();
    }

    private void assertCommonRoutes(String pathPrefix, String templatePrefix) {
        """
        GET /people/alice /people/{login}
        HEAD /people/alice /people/{login}
        GET /people/me /people/me
        GET /people/search /people/{login}
        POST /people/search /people/search
        GET /people/bob/orders/7 /people/{login}/orders/{number:\\d+}
        GET /a/b/c /{x}/b/c
        GET /download/private/report.pdf /download/**
        GET /fn/acme/items/red-hat /fn/{tenant}/items/{sku}
        GET /actuator/prometheus /actuator/prometheus
        GET /webjars/library/main.js /webjars/**
        """.lines().map(line -> line.split(" ", -1)).forEach(
                row -> assertThat(resolveTemplate(row[0], pathPrefix + row[1]))
                        .as("%s %s", row[0], row[1])
                        .isEqualTo(templatePrefix + row[2]));
    }

    @Test
    void mvcPatternsAreRoutes() throws Exception {
        startApplication(
                MvcRouter.class,
                "server.servlet.context-path=/shop",
                "spring.mvc.servlet.path=/api",
                "spring.main.lazy-initialization=true");
        assertCommonRoutes("/shop/api", "/api");
        assertThat(resolveTemplate("POST", "/shop/api/fn/acme/buy")).isEqualTo("/api/fn/{tenant}/buy");
        assertThat(resolveTemplate("PUT", "/shop/api/fn/acme/sell")).isEqualTo("/api/fn/{tenant}/sell");
        assertThat(resolveTemplate("PUT", "/shop/api/fn/acme/buy")).isEqualTo("/api/**");
        assertThat(resolveTemplate("GET", "/shop/api/wp-login.php")).isEqualTo("/api/**");
    }

    @Test
    void webFluxPatternsAreRoutes() throws Exception {
        startApplication(
                WebFluxRouter.class,
                "spring.main.web-application-type=reactive",
                "spring.webflux.base-path=/base/",
                "spring.autoconfigure.exclude="
                        + "org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration");
        assertCommonRoutes("/base", "/base");
        assertThat(resolveTemplate("GET", "/base/wp-login.php")).isEqualTo("/**");
    }

    @Test
    void pathsOfACatchAllControllerAreLearned() throws Exception {
        startApplication(CatchAllController.class);
        assertThat(resolveTemplate("GET", "/people/alice")).isEqualTo("/people/{login}");
        await().atMost(Duration.ofSeconds(45))
                .until(() -> resolveTemplate("GET", "/inventory/12"), "/inventory/{id}"::equals);
    }
}
