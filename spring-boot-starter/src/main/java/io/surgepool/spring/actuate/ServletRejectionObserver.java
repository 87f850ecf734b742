package io.surgepool.spring.actuate;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.BiConsumer;
import org.springframework.http.server.observation.ServerRequestObservationContext;
import org.springframework.http.server.observation.ServerRequestObservationConvention;

/**
 * Records a rejected request of a servlet application in {@code http.server.requests}. It uses the application's own
 * convention, because Prometheus accepts only one set of tag keys for a meter name.
 */
public record ServletRejectionObserver(ObservationRegistry registry, ServerRequestObservationConvention convention)
        implements BiConsumer<HttpServletRequest, HttpServletResponse> {
    @Override
    public void accept(HttpServletRequest request, HttpServletResponse response) {
        Observation.start(null, convention, () -> new ServerRequestObservationContext(request, response), registry)
                .stop();
    }
}
