package io.surgepool.bench.server;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A Spring MVC application that returns JSON. With {@code surgepool.enabled=false} it is stock Boot. */
@EnableAutoConfiguration
@RestController
public final class BootApplication {
    /** The environment variable with the JDBC URL, if there is a database. */
    public static final String JDBC_URL_VARIABLE = "BENCHMARK_JDBC_URL";

    private final ObjectProvider<DataSource> database;

    public record Order(long id, String customer, List<OrderLine> lines) {}

    public record OrderLine(String sku, int quantity, double price) {}

    BootApplication(ObjectProvider<DataSource> database) {
        this.database = database;
    }

    /** Arguments: the port, and whether to use Surgepool. */
    public static void main(String[] args) {
        start(Integer.parseInt(args[0]), Boolean.parseBoolean(args[1]));
    }

    public static ConfigurableApplicationContext start(int port, boolean useSurgepool) {
        // Boot would replace the report's log handler.
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
        return new SpringApplicationBuilder(BootApplication.class)
                .properties(Map.of(
                        "surgepool.enabled",
                        useSurgepool,
                        "server.address",
                        EmbeddedServer.HOST,
                        "server.port",
                        port,
                        "server.tomcat.accept-count",
                        EmbeddedServer.ACCEPT_COUNT,
                        "server.tomcat.max-keep-alive-requests",
                        -1,
                        "spring.main.banner-mode",
                        "off"))
                .run();
    }

    /** Uses reflection, because each Boot line has these types in a different package. */
    public static Connector getConnector(ConfigurableApplicationContext context) throws ReflectiveOperationException {
        Object server = context.getClass().getMethod("getWebServer").invoke(context);
        return ((Tomcat) server.getClass().getMethod("getTomcat").invoke(server)).getConnector();
    }

    /** HikariCP's defaults: ten connections, and a 30 s wait for one. */
    @Bean
    @ConditionalOnProperty(JDBC_URL_VARIABLE)
    static HikariDataSource dataSource(Environment environment) {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(environment.getRequiredProperty(JDBC_URL_VARIABLE));
        return new HikariDataSource(config);
    }

    @GetMapping({"/orders/{id}", "/catalog/warmup/{id}"})
    Order getOrder(@PathVariable("id") long id) {
        return new Order(id, "customer-" + id, List.of(new OrderLine("A-1", 2, 9.5), new OrderLine("B-7", 1, 120)));
    }

    /** The parameters are milliseconds, as for the servlet of the incidents. */
    @GetMapping({"/quote/{id}", "/catalog/{id}"})
    Order runWorkload(
            @PathVariable("id") long id,
            @RequestParam(name = "sleep", defaultValue = "0") long sleepMillis,
            @RequestParam(name = "query", defaultValue = "0") long queryMillis)
            throws InterruptedException, SQLException {
        Thread.sleep(sleepMillis);
        if (queryMillis > 0) {
            try (Connection connection = database.getObject().getConnection();
                    PreparedStatement statement = connection.prepareStatement("select pg_sleep(?)")) {
                statement.setDouble(1, queryMillis / 1e3);
                statement.execute();
            }
        }
        return getOrder(id);
    }
}
