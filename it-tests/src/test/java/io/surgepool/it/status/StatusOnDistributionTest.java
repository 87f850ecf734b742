package io.surgepool.it.status;

import static io.surgepool.it.support.ServerXml.connector;
import static io.surgepool.it.support.ServerXml.engine;
import static io.surgepool.it.support.ServerXml.pool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.surgepool.it.support.Distribution;
import io.surgepool.it.support.Http;
import io.surgepool.it.support.ServerXml;
import io.surgepool.it.support.Wars;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The status page as docs/status-page.md tells an operator to map it. */
class StatusOnDistributionTest {
    private final HttpClient client = Http.newClient(HttpClient.Version.HTTP_1_1);

    @Test
    void servesItsRoleWhetherOrNotTheWarHoldsACopyOfSurgepool(@TempDir Path directory) throws Exception {
        Path users = Files.writeString(directory.resolve("users.xml"), """
                <tomcat-users>
                  <user username="operator" password="secret" roles="surgepool-status"/>
                  <user username="clerk" password="secret" roles="clerk"/>
                </tomcat-users>""");
        String serverXml = ServerXml.of(
                pool("name='web' maxThreads='17'"),
                connector("executor='web'"),
                engine(
                        "Catalina",
                        "<Realm className='org.apache.catalina.realm.MemoryRealm' pathname='" + users + "'/>"));
        WebArchive withCopy = createWar("copy.war").addAsLibrary(Wars.surgepoolJar());

        try (var tomcat = Distribution.start(serverXml, createWar("plain.war"), withCopy)) {
            for (String page : List.of("/plain/surgepool", "/copy/surgepool/")) {
                assertThat(Http.get(tomcat.uri(page)).statusCode()).isEqualTo(401);
                assertThat(getAsUser(tomcat, page, "clerk").statusCode()).isEqualTo(403);
                assertThat(getAsUser(tomcat, page, "operator").body()).contains("<title>Surgepool status", "uPlot");
                assertThat(getAsUser(tomcat, page + "?view=json", "operator").body())
                        .contains("\"name\":\"web\"", "\"maxThreads\":17");
                assertThat(getAsUser(tomcat, page + "?view=threads", "operator").body())
                        .contains("\"name\":\"web\",\"groups\":[")
                        .doesNotContain("StatusCollector");
            }
        }
    }

    private static WebArchive createWar(String name) throws Exception {
        String documented = Pattern.compile("(?s)<servlet>.*</login-config>")
                .matcher(Files.readString(Path.of("../docs/status-page.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group();
        return Wars.of(name)
                .setWebXML(new StringAsset("<web-app xmlns='https://jakarta.ee/xml/ns/jakartaee' version='6.0'>"
                        + documented + "</web-app>"));
    }

    private HttpResponse<String> getAsUser(Distribution tomcat, String path, String user) throws Exception {
        String credentials = Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
        var request = Http.newRequest(tomcat.uri(path)).header("Authorization", "Basic " + credentials);
        return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
