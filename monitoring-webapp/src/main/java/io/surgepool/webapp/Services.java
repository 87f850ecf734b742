package io.surgepool.webapp;

import jakarta.servlet.ServletContext;
import org.apache.catalina.Container;
import org.apache.catalina.Globals;
import org.apache.catalina.Service;
import org.apache.catalina.WebResourceRoot;

final class Services {
    private Services() {}

    /** Returns the Service in which the application is deployed. */
    static Service findService(ServletContext application) {
        WebResourceRoot resources = (WebResourceRoot) application.getAttribute(Globals.RESOURCES_ATTR);
        return Container.getService(resources.getContext());
    }
}
