package io.surgepool.tomcat.internal.route;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of the hosts and their applications, started or not. */
final class HostTable {
    private final Map<String, List<ApplicationRoutes>> applicationsByHost;
    private final List<ApplicationRoutes> defaultApplications;
    private final boolean hasVirtualHosts;

    /** @param applicationsByHost by lower-case name and alias, each list in {@link ApplicationRoutes#MAPPING_ORDER} */
    HostTable(Map<String, List<ApplicationRoutes>> applicationsByHost, String defaultName) {
        this.applicationsByHost = applicationsByHost;
        this.defaultApplications = applicationsByHost.getOrDefault(defaultName, List.of());
        this.hasVirtualHosts = applicationsByHost.values().stream().anyMatch(list -> list != defaultApplications);
    }

    /** Returns whether the host name can affect the result. */
    boolean hasVirtualHosts() {
        return hasVirtualHosts;
    }

    /** An empty {@code hostName} selects the default host. */
    @Nullable
    ApplicationRoutes findApplication(String hostName, String path) {
        List<ApplicationRoutes> applications = hostName.isEmpty() ? defaultApplications : findHost(hostName);
        for (int index = 0; index < applications.size(); index++) {
            if (applications.get(index).accepts(path)) {
                return applications.get(index);
            }
        }
        return null;
    }

    private List<ApplicationRoutes> findHost(String hostName) {
        String name = hostName.substring(0, hostName.length() - (hostName.endsWith(".") ? 1 : 0))
                .toLowerCase(Locale.ROOT);
        List<ApplicationRoutes> applications = applicationsByHost.get(name);
        if (applications != null) {
            return applications;
        }
        int dot = name.indexOf('.');
        return dot < 0
                ? defaultApplications
                : applicationsByHost.getOrDefault("*" + name.substring(dot), defaultApplications);
    }
}
