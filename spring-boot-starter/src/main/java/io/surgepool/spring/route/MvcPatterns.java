package io.surgepool.spring.route;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.io.Resource;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RequestPredicate;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Reads the handler mappings of Spring MVC. */
final class MvcPatterns {
    private MvcPatterns() {}

    /** Returns the patterns of each handler mapping, in the order in which Spring consults them. */
    static List<List<HandlerPattern>> readMappings(ListableBeanFactory beans) {
        return beans.getBeanProvider(HandlerMapping.class)
                .orderedStream()
                .map(MvcPatterns::readMapping)
                .toList();
    }

    private static List<HandlerPattern> readMapping(HandlerMapping mapping) {
        return switch (mapping) {
            case RequestMappingInfoHandlerMapping annotated ->
                annotated.getHandlerMethods().keySet().stream()
                        .flatMap(info -> info.getPatternValues().stream()
                                .map(path -> HandlerPattern.of(
                                        info.getMethodsCondition().getMethods(), path)))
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
                        .map(path -> HandlerPattern.of(Set.of(), path))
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
        public void resources(Function<ServerRequest, Optional<Resource>> lookup) {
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
