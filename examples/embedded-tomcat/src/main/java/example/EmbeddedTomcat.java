package example;

import io.surgepool.tomcat.Surgepool;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** Responds on 127.0.0.1:8080, or on the port in -Dport, with the name of the serving thread. */
public class EmbeddedTomcat {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        Surgepool.install(tomcat);

        tomcat.setBaseDir("target/tomcat");
        tomcat.setPort(Integer.getInteger("port", 8080));
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Tomcat.addServlet(tomcat.addContext("", null), "thread", new ThreadNameServlet()).addMapping("/");
        tomcat.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopTomcat(tomcat)));
        tomcat.getServer().await();
    }

    /** Answers the requests that were received before the JVM exits. */
    private static void stopTomcat(Tomcat tomcat) {
        try {
            tomcat.stop();
        } catch (LifecycleException e) {
            throw new IllegalStateException("Cannot stop Tomcat", e);
        }
    }

    static class ThreadNameServlet extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().println(Thread.currentThread().getName());
        }
    }
}
