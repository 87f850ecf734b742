package io.surgepool.demo;

import java.time.Duration;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.jspecify.annotations.Nullable;

/** The application that each executor serves. Each has its own instance, so they share no back end. */
final class Application {
    private static final Duration CATALOG_RESPONSE_TIME = Duration.ofMillis(20);

    final Database database = new Database();
    final QuoteClient quoteClient = new QuoteClient();

    void addServlets(Context context) {
        for (Route route : Route.values()) {
            RouteServlet.Handler handler = switch (route) {
                case CATALOG -> Application::renderCatalog;
                case ORDERS -> database::executeQuery;
                case QUOTES -> quoteClient::fetchQuote;
            };
            Tomcat.addServlet(context, route.name(), new RouteServlet(handler)).addMapping(route.toString());
        }
    }

    private static void renderCatalog() throws InterruptedException {
        Thread.sleep(CATALOG_RESPONSE_TIME);
    }

    /** Gives the back ends a scenario's fault, or for null restores them. */
    void setFault(@Nullable Scenario scenario) {
        quoteClient.setHung(scenario == Scenario.HUNG);
        database.setQueryTime(scenario == Scenario.DATABASE ? Scenario.SLOW_QUERY_TIME : Database.NORMAL_QUERY_TIME);
    }
}
