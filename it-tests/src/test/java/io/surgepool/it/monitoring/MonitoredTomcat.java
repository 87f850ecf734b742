package io.surgepool.it.monitoring;

import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.engine;
import static io.surgepool.it.support.ServerXml.partition;
import static io.surgepool.it.support.ServerXml.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.Wars;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/**
 * The Tomcat distribution with surgepool.war and an application at {@code /shop}. Connector 0 runs on the pool
 * {@code web}. Connector 1 has Tomcat's own pool, so that a test keeps control while {@code web} is full.
 */
final class MonitoredTomcat implements AutoCloseable {
    static final String PASSWORD = "secret";

    private final HttpClient client = Http.newClient(HttpClient.Version.HTTP_1_1);
    private final Distribution distribution;
    final URI uri;
    private final URI controlUri;

    MonitoredTomcat(Path directory, String poolAttributes) throws IOException {
        Path users = Files.writeString(directory.resolve("users.xml"), """
                <tomcat-users>
                  <user username="operator" password="%1$s" roles="surgepool-status"/>
                  <user username="clerk" password="%1$s" roles="clerk"/>
                </tomcat-users>""".formatted(PASSWORD));
        distribution = Distribution.start(
                ServerXml.withListener(
                        pool("name='web' " + poolAttributes),
                        partition("name='jobs' pool='web'"),
                        connector("executor='web'"),
                        connector(""),
                        engine(
                                "Catalina",
                                "<Realm className='org.apache.catalina.realm.MemoryRealm' pathname='" + users + "'/>")),
                ShrinkWrap.createFromZipFile(WebArchive.class, new File(System.getProperty("it.monitoringWar"))),
                Wars.of("shop.war", BackEndServlet.class, ControlServlet.class));
        uri = distribution.uri(0, "/");
        controlUri = distribution.uri(1, "/shop/");
    }

    HttpResponse<String> getAs(String user, String path) throws IOException, InterruptedException {
        String credentials = Base64.getEncoder().encodeToString((user + ":" + PASSWORD).getBytes(UTF_8));
        var request = Http.newRequest(uri.resolve(path)).header("Authorization", "Basic " + credentials);
        return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    String scrapeMetrics() throws IOException, InterruptedException {
        HttpResponse<String> response = getAs("operator", "/surgepool/metrics");
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }

    /** Performs an action of {@link ControlServlet}, and returns its output. */
    String runAction(String action) {
        HttpResponse<String> response = Http.get(controlUri.resolve("control/" + action));
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    List<CompletableFuture<HttpResponse<String>>> sendHangingRequests(int count) {
        return Stream.generate(() -> Http.getAsync(uri.resolve("/shop/quote")))
                .limit(count)
                .toList();
    }

    void releaseHangingRequests() {
        Http.get(controlUri.resolve("release"));
    }

    String readLog() throws IOException {
        return distribution.log();
    }

    void terminate() throws IOException, InterruptedException {
        distribution.sendSigterm();
        distribution.awaitExit();
    }

    @Override
    public void close() throws IOException {
        distribution.close();
    }
}
