package io.surgepool.spring.route;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.io.Resource;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RequestPredicate;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.support.RouterFunctionMapping;
import org.springframework.web.reactive.handler.AbstractUrlHandlerMapping;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;
import reactor.core.publisher.Mono;

/** Reads the handler mappings of WebFlux. */
final class WebFluxPatterns {
    private WebFluxPatterns() {}

    /** Returns the patterns of each handler mapping, in the order in which Spring consults them. */
    static List<List<HandlerPattern>> readMappings(ListableBeanFactory beans) {
        return beans.getBeanProvider(HandlerMapping.class)
                .orderedStream()
                .map(WebFluxPatterns::readMapping)
                .toList();
    }

    private static List<HandlerPattern> readMapping(HandlerMapping mapping) {
        return switch (mapping) {
            case RequestMappingInfoHandlerMapping annotated ->
                annotated.getHandlerMethods().keySet().stream()
                        .flatMap(info -> info.getPatternsCondition().getPatterns().stream()
                                .map(path -> HandlerPattern.of(
                                        info.getMethodsCondition().getMethods(), path.getPatternString())))
                        .toList();
            case RouterFunctionMapping functional -> {
                RouterVisitor visitor = new RouterVisitor();
                RouterFunction<?> router = functional.getRouterFunction();
                if (router != null) {
                    router.accept(visitor);
                }
                yield visitor.getPatterns();
            }
            // Their /** serves static files, and is not a handler that takes everything.
            case AbstractUrlHandlerMapping urls ->
                urls.getHandlerMap().keySet().stream()
                        .map(path -> HandlerPattern.of(Set.of(), path.getPatternString()))
                        .filter(pattern -> !pattern.matchesEveryPath())
                        .toList();
            default -> List.of(HandlerPattern.ANY);
        };
    }

    private static final class RouterVisitor extends PredicateCollector
            implements RouterFunctions.Visitor, RequestPredicates.Visitor {
        @Override
        public void startNested(RequestPredicate predicate) {
            predicate.accept(this);
            enterScope();
        }

        @Override
        public void endNested(RequestPredicate predicate) {
            exitScope();
        }

        @Override
        public void route(RequestPredicate predicate, HandlerFunction<?> handler) {
            predicate.accept(this);
            addRoute();
        }

        @Override
        public void resources(Function<ServerRequest, Mono<Resource>> lookup) {
            addUnknownRoute();
        }

        @Override
        public void unknown(RouterFunction<?> router) {
            addUnknownRoute();
        }

        @Override
        public void unknown(RequestPredicate predicate) {
            pushUnconstrained();
        }
    }
}
