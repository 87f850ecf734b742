package io.surgepool.tomcat.status;

import io.surgepool.internal.util.Strings;
import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Authorizes requests for the page. The client's address is ignored, because proxies connect from loopback. */
record AccessPolicy(List<String> roles, boolean anonymous, boolean canChallenge) {
    static final AccessPolicy DEFAULT = new AccessPolicy(List.of("surgepool-status"), false, false);

    static AccessPolicy fromConfig(ServletConfig config, boolean canChallenge) throws ServletException {
        List<String> roles = DEFAULT.roles;
        boolean anonymous = false;
        for (String name : Collections.list(config.getInitParameterNames())) {
            String value = config.getInitParameter(name).strip();
            switch (name.strip().toLowerCase(Locale.ROOT)) {
                case "role" -> {
                    roles = Pattern.compile("\\s*,\\s*")
                            .splitAsStream(value)
                            .filter(role -> !role.isEmpty())
                            .toList();
                    checkParameter(
                            !roles.isEmpty() && !value.contains("${"),
                            name,
                            value,
                            "one or more comma-separated roles");
                }
                case "allowanonymous" -> {
                    anonymous = value.equalsIgnoreCase("true");
                    checkParameter(anonymous || value.equalsIgnoreCase("false"), name, value, "true or false");
                }
                default -> checkParameter(false, name, value, "the names role and allowAnonymous");
            }
        }
        return new AccessPolicy(roles, anonymous, canChallenge);
    }

    private static void checkParameter(boolean allowed, String name, String value, String hint)
            throws ServletException {
        if (!allowed) {
            throw new ServletException("The status page's init parameter " + Strings.quote(name) + " with value "
                    + Strings.quote(value) + " is not allowed: use " + hint);
        }
    }

    /** Runs the application's login mechanism. Returns false if that has written the response, such as a 401. */
    boolean authenticate(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        return anonymous || !canChallenge || request.getUserPrincipal() != null || request.authenticate(response);
    }

    boolean isAuthorized(HttpServletRequest request) {
        return anonymous
                || (request.getUserPrincipal() != null && roles.stream().anyMatch(request::isUserInRole));
    }

    String describeRequirement() {
        return "This page needs a signed-in user with the role " + String.join(" or ", roles) + ".";
    }
}
