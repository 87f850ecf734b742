package io.surgepool.internal.route;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateLearnerTest {
    private final Random random = new Random(1);
    private final PathConstants constants = new PathConstants();
    private long nowNanos;
    private final TemplateLearner learner = new TemplateLearner("/shop", "", constants, () -> nowNanos, () -> random);

    private RouteKey resolve(String path) {
        return learner.resolveRoute(HttpMethod.GET, "/shop" + path, "/shop".length());
    }

    private Set<RouteKey> resolveAll(int count, IntFunction<String> paths) {
        return IntStream.range(0, count).mapToObj(paths).map(this::resolve).collect(toSet());
    }

    private String generateWord() {
        return random.ints(9, 'a', 'z' + 1)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private void setConstants(String... paths) {
        PathConstants.Collector collector = new PathConstants.Collector();
        Stream.of(paths).forEach(collector::addPath);
        constants.replace(collector);
    }

    @Test
    void plainPathsAreSeparateFromTheirFirstRequest() {
        List<String> paths =
                List.of("/", "/quote", "/catalog", "/api/v1/quote", "/api/v2/quote", "/api/v1", "/job1", "/job2");
        assertThat(paths.stream().map(this::resolve)).doesNotHaveDuplicates();
        assertThat(resolve("/quote/")).isEqualTo(resolve("/quote"));
        assertThat(resolve("")).isEqualTo(resolve("/"));
        assertThat(learner.resolveRoute(HttpMethod.POST, "/quote", 0)).isNotEqualTo(resolve("/quote"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"7", "-3.5", "2027-01-08", "123e4567-e89b-12d3-a456-426614174000", "ann@example.org", "user123"})
    void identifierWithATypicalFormNeverSplitsARoute(String identifier) {
        setConstants("/orders/items");
        assertThat(resolve("/orders/" + identifier + "/items"))
                .isEqualTo(resolve("/orders/1/items"))
                .hasToString("GET /shop/orders/{id}/items");
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 200, 10_000})
    void wordsMergeIncludingTheFirstOnesAndTheirHandlersStaySeparate(int userCount) {
        List<String> users =
                Stream.generate(this::generateWord).limit(userCount).toList();
        IntFunction<String> randomUser = _ -> "/" + users.get(random.nextInt(userCount));
        resolveAll(2000, index -> randomUser.apply(index) + "/posts");

        assertThat(resolveAll(userCount, index -> "/" + users.get(index) + "/posts"))
                .hasSize(1);
        assertThat(resolveAll(5000, index -> randomUser.apply(index) + (index % 2 == 0 ? "/posts" : "/likes")))
                .hasSize(2);
    }

    @Test
    void wordsThatArriveInSessionsMerge() {
        List<String> users = Stream.generate(this::generateWord).limit(100).toList();
        resolveAll(100 * 20, index -> "/blog/" + users.get(index / 20));
        assertThat(resolveAll(100, index -> "/blog/" + users.get(index))).hasSize(1);
    }

    @Test
    void aMillionDistinctPathsKeepTheTreeBoundedAndUsedRoutesIntact() {
        RouteKey quote = resolve("/quote");
        RouteKey catalog = resolve("/catalog/1");
        resolveAll(20, index -> index % 2 == 0 ? "/quote" : "/catalog/1");
        for (int index = 0; index < 1_000_000; index++) {
            StringBuilder path = new StringBuilder();
            // Few words near the root keep positions closed, which makes the widest tree.
            for (int depth = 1 + random.nextInt(4); depth > 0; depth--) {
                path.append("/dir").append((char) ('a' + random.nextInt(index < 20_000 ? 16 : 26)));
            }
            resolve(path + "/" + Integer.toString(index, 26).replaceAll("[0-9]", "x"));
            if (index % 1000 == 0) {
                assertThat(learner.countNodes()).isLessThanOrEqualTo(TemplateLearner.MAX_NODE_COUNT);
            }
        }
        assertThat(resolve("/quote")).isEqualTo(quote);
        assertThat(resolve("/catalog/2")).isEqualTo(catalog);
    }

    @Test
    void constantsAreNeverMergedHoweverManyOrRare() {
        List<String> paths =
                Stream.generate(() -> "/" + generateWord()).limit(100).toList();
        setConstants(paths.toArray(String[]::new));
        resolveAll(1000, _ -> "/" + generateWord());
        assertThat(paths)
                .allSatisfy(path -> assertThat(resolve(path).template()).isEqualTo(path));
    }

    @Test
    void frequentWordLeavesAnOpenPosition() {
        resolveAll(100, _ -> "/" + generateWord());
        RouteKey junk = resolve("/" + generateWord());
        assertThat(resolve("/quote")).isEqualTo(junk);

        resolveAll(2000, index -> index % 2 == 0 ? "/quote" : "/" + generateWord());
        assertThat(resolve("/quote")).isNotEqualTo(junk);
    }

    @Test
    void positionClosesAfterAScanEnds() {
        resolveAll(100, _ -> "/" + generateWord());
        nowNanos += TemplateLearner.IDLE_NANOS + 1;
        assertThat(resolve("/quote")).isNotEqualTo(resolve("/catalog"));
    }

    @Test
    void idleNodesAreEvictedAndRelearnedAsTheSameRoute() {
        RouteKey key = resolve("/reports/annual");
        for (String path : List.of("/first", "/second")) {
            nowNanos += TemplateLearner.IDLE_NANOS + 1;
            resolve(path);
        }
        assertThat(learner.countNodes()).isEqualTo(2);
        assertThat(resolve("/reports/annual"))
                .isEqualTo(key)
                .hasSameHashCodeAs(key)
                .isNotSameAs(key);
    }

    @Test
    void onlyConstantsAreDisplayedWhateverTheTraffic() {
        resolveAll(10_000, _ -> "/alice/posts");
        RouteKey key = resolve("/alice/posts");
        assertThat(key.template()).isEqualTo("/{name}/{name}");

        setConstants("/posts", "/users/admin", "checkout", "*.do", "cannot find alice/posts");
        assertThat(key.template()).isEqualTo("/{name}/posts");
        assertThat(resolve("/users/admin").template()).isEqualTo("/users/{name}");
        assertThat(resolve("/checkout.do").template()).isEqualTo("/checkout.do");
        assertThat(resolve("/checkout.alice").template()).isEqualTo("/{name}");
    }

    @Test
    void deepPathIsTruncated() {
        assertThat(resolve("/1".repeat(4000)).template()).isEqualTo("/{id}".repeat(10) + "/**");
    }

    @Test
    void concurrentRequestsAgreeOnTheRoutes() {
        TemplateLearner shared = new TemplateLearner("/", "", constants);
        assertThat(IntStream.range(0, 20_000)
                        .parallel()
                        .mapToObj(index -> "/area" + index % 20 + "/" + index + "/page" + index / 20 % 10)
                        .map(path -> shared.resolveRoute(HttpMethod.GET, path, 0))
                        .collect(toSet()))
                .hasSize(200);
    }
}
