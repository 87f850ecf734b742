package io.surgepool.it.monitoring;

import io.surgepool.tomcat.ManagedExecutor;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.catalina.Container;
import org.apache.catalina.Context;
import org.apache.catalina.Globals;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.WebResourceRoot;
import org.apache.catalina.core.StandardHost;

/** Performs an administrator's actions inside the forked Tomcat. */
@WebServlet("/control/*")
public final class ControlServlet extends HttpServlet {
    private final List<ClassLoader> retainedLoaders = new ArrayList<>();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        Context context = ((WebResourceRoot) getServletContext().getAttribute(Globals.RESOURCES_ATTR)).getContext();
        StandardHost host = (StandardHost) context.getParent();
        ManagedExecutor pool = (ManagedExecutor) Container.getService(context).getExecutor("web");
        Context monitoring = (Context) host.findChild("/surgepool");
        switch (request.getPathInfo()) {
            case "/set" ->
                pool.update(settings -> settings.with(request.getParameter("name"), request.getParameter("value")));
            case "/settings" -> response.getWriter().print(pool.givenSettings() + " " + pool.settings());
            case "/restart" -> restartExecutor(pool);
            case "/reload" -> monitoring.reload();
            case "/undeploy" -> host.removeChild(monitoring);
            case "/retain" -> retainedLoaders.add(monitoring.getLoader().getClassLoader());
            case "/unretain" -> retainedLoaders.clear();
            case "/leaks" -> response.getWriter().print(List.of(host.findReloadedContextMemoryLeaks()));
            default -> response.sendError(HttpServletResponse.SC_NOT_FOUND);
        }
    }

    private static void restartExecutor(ManagedExecutor executor) throws ServletException {
        try {
            executor.stop();
            executor.start();
        } catch (LifecycleException e) {
            throw new ServletException(e);
        }
    }
}
