package io.surgepool.spring.actuate;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpCookie;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.reactive.AbstractServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.http.server.reactive.observation.ServerRequestObservationConvention;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.util.UriComponentsBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Like {@link ServletRejectionObserver}, for a reactive application. Spring's own adapters of the servlet types are not
 * public, so the convention gets read-only ones with no query, cookies or body.
 */
public record ReactiveRejectionObserver(ObservationRegistry registry, ServerRequestObservationConvention convention)
        implements BiConsumer<HttpServletRequest, HttpServletResponse> {
    @Override
    public void accept(HttpServletRequest request, HttpServletResponse response) {
        Map<String, Object> attributes = new HashMap<>();
        var context = new ServerRequestObservationContext(
                new RequestView(request, attributes), new ResponseView(response), attributes);
        Observation.start(null, convention, () -> context, registry).stop();
    }

    private record RequestView(HttpServletRequest request, Map<String, Object> attributes)
            implements ServerHttpRequest {
        @Override
        public String getId() {
            return request.getRequestId();
        }

        @Override
        public HttpMethod getMethod() {
            return HttpMethod.valueOf(request.getMethod());
        }

        @Override
        public URI getURI() {
            return UriComponentsBuilder.fromUriString(request.getRequestURL().toString())
                    .build()
                    .toUri();
        }

        @Override
        public RequestPath getPath() {
            return RequestPath.parse(request.getRequestURI(), null);
        }

        @Override
        public HttpHeaders getHeaders() {
            HttpHeaders headers = new HttpHeaders();
            for (String name : Collections.list(request.getHeaderNames())) {
                headers.put(name, Collections.list(request.getHeaders(name)));
            }
            return headers;
        }

        @Override
        public Map<String, Object> getAttributes() {
            return attributes;
        }

        @Override
        public MultiValueMap<String, String> getQueryParams() {
            return new LinkedMultiValueMap<>();
        }

        @Override
        public MultiValueMap<String, HttpCookie> getCookies() {
            return new LinkedMultiValueMap<>();
        }

        @Override
        public Flux<DataBuffer> getBody() {
            return Flux.empty();
        }
    }

    private static final class ResponseView extends AbstractServerHttpResponse {
        private final HttpServletResponse response;

        ResponseView(HttpServletResponse response) {
            super(DefaultDataBufferFactory.sharedInstance);
            this.response = response;
            setRawStatusCode(response.getStatus());
        }

        @Override
        public boolean isCommitted() {
            // Spring reports the status of an uncommitted response as UNKNOWN. The setter needs it uncommitted.
            return getStatusCode() != null;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Spring's signature.
        public <T> T getNativeResponse() {
            return (T) response;
        }

        @Override
        protected Mono<Void> writeWithInternal(Publisher<? extends DataBuffer> body) {
            return Mono.error(new IllegalStateException("The response to a rejected request is complete"));
        }

        @Override
        protected Mono<Void> writeAndFlushWithInternal(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return writeWithInternal(Flux.empty());
        }

        @Override
        protected void applyStatusCode() {}

        @Override
        protected void applyHeaders() {}

        @Override
        protected void applyCookies() {}
    }
}
