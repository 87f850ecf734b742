package io.surgepool.tomcat.status;

import io.surgepool.tomcat.SharedExecutor;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Globals;
import org.apache.catalina.Server;
import org.apache.catalina.WebResourceRoot;
import org.jspecify.annotations.Nullable;

/**
 * A read-only page about every Surgepool executor of the Tomcat that it runs in. {@code ?view=json} returns the statistics
 * and {@code ?view=threads} the thread report, both as JSON. The views differ only in their query, so the page works
 * under any mapping and behind any proxy.
 *
 * <p>Only a user in the role {@code surgepool-status} is served. The init parameter {@code role} names other roles,
 * and {@code allowAnonymous=true} serves everyone.
 */
public final class StatusServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;

    private static final Map<String, String> SECURITY_HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; frame-ancestors 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "no-referrer",
            "Cross-Origin-Resource-Policy",
            "same-origin");

    private transient AccessPolicy accessPolicy = AccessPolicy.DEFAULT;
    private transient Function<String, Map.@Nullable Entry<Map<String, String>, byte[]>> renderer = _ -> null;

    @Override
    public void init() throws ServletException {
        if (!(getServletContext().getAttribute(Globals.RESOURCES_ATTR) instanceof WebResourceRoot resources)) {
            throw new ServletException("Surgepool's status page runs only in Tomcat");
        }
        Context application = resources.getContext();
        accessPolicy = AccessPolicy.fromConfig(getServletConfig(), application.getAuthenticator() != null);
        renderer = createRenderer(Container.getService(application).getServer());
    }

    // A WAR may contain a copy of these classes, which cannot cast the executors loaded from Tomcat's lib directory.
    @SuppressWarnings("unchecked")
    private static Function<String, Map.@Nullable Entry<Map<String, String>, byte[]>> createRenderer(Server server)
            throws ServletException {
        ClassLoader poolClassLoader = Arrays.stream(server.findServices())
                .flatMap(service -> Arrays.stream(service.findExecutors()))
                .map(Object::getClass)
                .filter(type -> type.getName().equals(SharedExecutor.class.getName()))
                .map(Class::getClassLoader)
                .findFirst()
                .orElse(StatusServlet.class.getClassLoader());
        try {
            Constructor<?> constructor =
                    poolClassLoader.loadClass(ViewRenderer.class.getName()).getDeclaredConstructor(Server.class);
            constructor.setAccessible(true);
            return (Function<String, Map.@Nullable Entry<Map<String, String>, byte[]>>) constructor.newInstance(server);
        } catch (ReflectiveOperationException e) {
            throw new ServletException("The application and Tomcat contain different versions of Surgepool", e);
        }
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        response.setHeader("Cache-Control", "no-store");
        if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
            response.setHeader("Allow", "GET, HEAD");
            sendPlainError(response, HttpServletResponse.SC_METHOD_NOT_ALLOWED, "This page is read-only.");
        } else if (accessPolicy.authenticate(request, response)) {
            // Not earlier: the policy would apply to the application's login form.
            SECURITY_HEADERS.forEach(response::setHeader);
            serveView(request, response);
        }
    }

    private void serveView(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (!accessPolicy.isAuthorized(request)) {
            sendPlainError(response, HttpServletResponse.SC_FORBIDDEN, accessPolicy.describeRequirement());
            return;
        }
        String path = request.getPathInfo();
        Map.Entry<Map<String, String>, byte[]> view = path == null || path.equals("/")
                ? renderer.apply(Objects.requireNonNullElse(request.getParameter("view"), "page"))
                : null;
        if (view == null) {
            sendPlainError(
                    response,
                    HttpServletResponse.SC_NOT_FOUND,
                    "Use the page's own path, ?view=json or ?view=threads.");
            return;
        }
        view.getKey().forEach(response::setHeader);
        response.setContentLength(view.getValue().length);
        response.getOutputStream().write(view.getValue());
    }

    // Not sendError: an application's error page would hide the reason.
    private static void sendPlainError(HttpServletResponse response, int status, String reason) throws IOException {
        response.setStatus(status);
        response.setContentType("text/plain;charset=UTF-8");
        response.getWriter().println(reason);
    }
}
