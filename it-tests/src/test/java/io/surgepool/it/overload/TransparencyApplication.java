package io.surgepool.it.overload;

import io.surgepool.it.support.TestServer;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.catalina.authenticator.BasicAuthenticator;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.realm.GenericPrincipal;
import org.apache.catalina.realm.NullRealm;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.apache.tomcat.util.descriptor.web.LoginConfig;
import org.apache.tomcat.util.descriptor.web.SecurityCollection;
import org.apache.tomcat.util.descriptor.web.SecurityConstraint;
import org.apache.tomcat.websocket.server.WsSci;

/** Uses many features of the Servlet API, and reports in each response what it observed. */
final class TransparencyApplication extends HttpServlet {
    static final int FILE_BYTES = 300_000;

    private final transient TestApplication blocker = new TestApplication();

    static TransparencyApplication deploy(TestServer server) throws IOException {
        Path directory = Files.createDirectories(server.base().resolve("application"));
        Files.write(directory.resolve("large.bin"), new byte[FILE_BYTES]);
        var application = new TransparencyApplication();
        var context = new StandardContext();
        context.setName("/shop");
        context.setPath("/shop");
        context.setDocBase(directory.toString());
        context.addLifecycleListener(new Tomcat.FixContextListener());
        context.addServletContainerInitializer(new WsSci(), Set.of(TestApplication.Echo.class));
        context.addServletContainerInitializer((_, servletContext) -> application.register(servletContext), null);

        var errorPage = new ErrorPage();
        errorPage.setExceptionType(IllegalStateException.class.getName());
        errorPage.setLocation("/error-page");
        context.addErrorPage(errorPage);

        var constraint = new SecurityConstraint();
        var protectedPaths = new SecurityCollection();
        protectedPaths.addPattern("/protected");
        constraint.addCollection(protectedPaths);
        constraint.addAuthRole("user");
        context.addConstraint(constraint);
        context.setLoginConfig(new LoginConfig("BASIC", "test", null, null));
        context.getPipeline().addValve(new BasicAuthenticator());
        context.setRealm(new NullRealm() {
            @Override
            public Principal authenticate(String name, String password) {
                return new GenericPrincipal(name, List.of("user"));
            }
        });
        server.host().addChild(context);
        return application;
    }

    private void register(ServletContext context) {
        ServletRegistration.Dynamic servlet = context.addServlet("application", this);
        servlet.setAsyncSupported(true);
        servlet.addMapping("/");
        context.addServlet("files", new DefaultServlet()).addMapping("*.bin");
        for (DispatcherType type : DispatcherType.values()) {
            Filter filter = (request, response, chain) -> {
                request.setAttribute("events", request.getAttribute("events") + " filter:" + type);
                chain.doFilter(request, response);
            };
            FilterRegistration.Dynamic registration = context.addFilter(type.name(), filter);
            registration.setAsyncSupported(true);
            registration.addMappingForUrlPatterns(EnumSet.of(type), true, "/*");
        }
        context.addListener(new ServletRequestListener() {
            @Override
            public void requestInitialized(ServletRequestEvent event) {
                event.getServletRequest()
                        .setAttribute("events", event.getServletRequest().getAttribute("events") + " initialized");
            }
        });
    }

    TestApplication getBlocker() {
        return blocker;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        String detail = "";
        switch (request.getServletPath()) {
            case "/block" -> blocker.block();
            case "/throw" -> throw new IllegalStateException("Expected by the test");
            case "/session" -> detail = "new session: " + request.getSession().isNew();
            case "/upload" -> detail = "bytes: " + request.getInputStream().transferTo(OutputStream.nullOutputStream());
            case "/oversized-header" -> response.setHeader("Large", "x".repeat(20_000));
            case "/async" -> {
                AsyncContext async = request.startAsync();
                async.start(() -> async.dispatch("/plain"));
                return;
            }
            default -> {}
        }
        response.getWriter()
                .print(String.join(
                        ", ",
                        request.getDispatcherType().name(),
                        request.getServletPath(),
                        String.valueOf(request.getQueryString()),
                        String.valueOf(request.getRemoteUser()),
                        "async started: " + request.isAsyncStarted(),
                        "async supported: " + request.isAsyncSupported(),
                        "secure: " + request.isSecure(),
                        String.valueOf(request.getAttribute("events")),
                        detail));
    }
}
