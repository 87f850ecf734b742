package io.surgepool.internal.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatternMatcherTest {
    private static final PatternMatcher MATCHER = new PatternMatcher(
            "/",
            "/api",
            List.of(
                    "GET /",
                    "POST /orders/search",
                    "GET /orders/{id:\\d{1,3}}",
                    "GET,PUT /orders/{slug}",
                    "* /{tenant}/b/c",
                    "* /a/{x}/{y}",
                    "GET /files/{name}.json",
                    "GET /split/{part:[^/]+}/end",
                    "GET /broken/{id:(}",
                    "GET /files/{*rest}",
                    "malformed"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET    | /api               | /api/
            GET    | /api/              | /api/
            POST   | /api/orders/search | /api/orders/search
            GET    | /api/orders/search | /api/orders/{slug}
            GET    | /api/orders/123    | /api/orders/{id:\\d{1,3}}
            GET    | /api/orders/1234   | /api/orders/{slug}
            PUT    | /api/orders/123/   | /api/orders/{slug}
            DELETE | /api/orders/123    |
            OTHER  | /api/a/b/c         | /api/{tenant}/b/c
            GET    | /api/a/b/d         | /api/a/{x}/{y}
            GET    | /api/files/a.json  | /api/files/{name}.json
            GET    | /api/files/a-json  | /api/files/{*rest}
            GET    | /api/files         | /api/files/{*rest}
            GET    | /api/split/x/end   | /api/split/{part:[^/]+}/end
            GET    | /api/broken/x      | /api/broken/{id:(}
            GET    | /api/orders        |
            """)
    void firstMatchingPatternIsTheRoute(HttpMethod method, String path, String expectedTemplate) {
        assertThat(MATCHER.findRoute(method, path, "/api".length()))
                .isEqualTo(expectedTemplate == null ? null : new RouteKey("/", method.name(), expectedTemplate));
    }
}
