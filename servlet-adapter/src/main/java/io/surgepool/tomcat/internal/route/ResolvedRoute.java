package io.surgepool.tomcat.internal.route;

import io.surgepool.internal.route.RouteKey;

/**
 * The route of one request.
 *
 * @param path the decoded, normalised path that Tomcat will map, with the context path and without path parameters;
 *     empty for an invalid URI. It is request data, so it belongs in no label or log line
 * @param applicationPaused whether the application is reloading, in which case Tomcat's adapter sleeps until it is back
 */
public record ResolvedRoute(RouteKey key, String path, boolean applicationPaused) {}
