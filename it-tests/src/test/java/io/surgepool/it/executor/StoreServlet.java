package io.surgepool.it.executor;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.management.ManagementFactory;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Saves the configuration through storeconfig, as Tomcat's Manager does, after a live change. */
@WebServlet("/store")
public final class StoreServlet extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        try {
            beans.setAttribute(new ObjectName("Catalina:type=Executor,name=web"), new Attribute("maxThreads", 77));
            beans.invoke(new ObjectName("Catalina:type=StoreConfig"), "storeConfig", null, null);
        } catch (JMException e) {
            throw new ServletException(e);
        }
    }
}
