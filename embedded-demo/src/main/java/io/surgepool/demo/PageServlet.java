package io.surgepool.demo;

import com.google.gson.Gson;
import io.surgepool.tomcat.status.StatusServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The demo's page and its API. The page uses the scripts and the style sheet of the {@link StatusServlet}. */
final class PageServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;
    private static final Gson GSON = new Gson();

    record ScenarioInfo(String name, String title, String description, String route) {}

    /** The setup is part of every response, because the demo may restart with other flags under an open page. */
    record PageState(String setup, int maxThreads, List<ScenarioInfo> scenarios, LoadGenerator.State load) {}

    private final transient Demo demo;

    PageServlet(Demo demo) {
        this.demo = demo;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getServletPath();
        switch (path) {
            case "/" -> sendResource(response, PageServlet.class, "demo.html");
            case "/demo.css", "/demo.js", "/server.xml" -> sendResource(response, PageServlet.class, path.substring(1));
            case "/base.css", "/base.js", "/chart.js", "/uplot/uPlot.min.css", "/uplot/uPlot.iife.min.js" ->
                sendResource(response, StatusServlet.class, path.substring(1));
            case "/api/state" -> sendState(response);
            default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
        }
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getServletPath();
        LoadGenerator generator = demo.getLoadGenerator();
        Scenario scenario = Arrays.stream(Scenario.values())
                .filter(candidate -> path.equals("/api/run/" + candidate))
                .findFirst()
                .orElse(null);
        if (path.equals("/api/stop")) {
            generator.endIncident();
        } else if (scenario == null) {
            response.sendError(HttpServletResponse.SC_NOT_FOUND);
            return;
        } else if (!generator.tryStartScenario(scenario)) {
            response.sendError(HttpServletResponse.SC_CONFLICT, "Another scenario is still running");
            return;
        }
        sendState(response);
    }

    private void sendState(HttpServletResponse response) throws IOException {
        LoadGenerator generator = demo.getLoadGenerator();
        List<ScenarioInfo> scenarios = Arrays.stream(Scenario.values())
                .map(scenario -> new ScenarioInfo(
                        scenario.toString(), scenario.title, scenario.description, scenario.route.toString()))
                .toList();
        response.setContentType("application/json;charset=UTF-8");
        GSON.toJson(
                new PageState(
                        demo.describeSetup(),
                        generator.stock.executor.getMaxThreads(),
                        scenarios,
                        generator.pollState()),
                response.getWriter());
    }

    private static void sendResource(HttpServletResponse response, Class<?> owner, String name) throws IOException {
        String mediaType = switch (name.substring(name.lastIndexOf('.') + 1)) {
            case "html" -> "text/html";
            case "css" -> "text/css";
            case "js" -> "text/javascript";
            default -> "text/plain";
        };
        response.setContentType(mediaType + ";charset=UTF-8");
        try (InputStream content = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
            content.transferTo(response.getOutputStream());
        }
    }
}
