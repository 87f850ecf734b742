package io.surgepool.tomcat.internal.route;

import io.surgepool.internal.route.HttpMethod;
import io.surgepool.internal.route.RouteTemplate;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Request;
import org.apache.tomcat.util.buf.ByteChunk;
import org.apache.tomcat.util.buf.CharChunk;
import org.apache.tomcat.util.buf.MessageBytes;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the requests of one connector to routes. It does not change the request or throw. It applies the rules of
 * Tomcat's {@code Mapper} to its own tables, because the mapper allocates, and reads files for welcome pages.
 */
public final class RouteResolver {
    private static final RouteTemplate UNMAPPED = new RouteTemplate("/", "/{unmapped}");
    private static final List<HttpMethod> METHODS = List.of(HttpMethod.values());

    private final Connector connector;
    private final UriDecoder decoder;
    private volatile @Nullable ApplicationRegistry registry;

    public RouteResolver(Connector connector) {
        this.connector = connector;
        this.decoder = new UriDecoder(connector);
    }

    /** Resolves a request whose headers are parsed and that Tomcat's adapter has not seen. */
    public ResolvedRoute resolve(Request request) {
        String path = decoder.decode(request.requestURI());
        HttpMethod method = getMethod(request.method());
        ApplicationRoutes application = path.isEmpty() ? null : findApplication(request, path);
        return application == null
                ? new ResolvedRoute(UNMAPPED.getKey(method), path, false)
                : new ResolvedRoute(application.resolveRoute(method, path), path, application.isPaused());
    }

    private @Nullable ApplicationRoutes findApplication(Request request, String path) {
        ApplicationRegistry current = registry;
        if (current == null) {
            // Spring Boot detaches its connectors from the Service until the application is ready.
            if (connector.getService() == null || connector.getService().getContainer() == null) {
                return null;
            }
            current = ApplicationRegistry.forEngine(connector.getService().getContainer());
            registry = current;
        }
        HostTable hosts = current.getHostTable();
        return hosts.findApplication(hosts.hasVirtualHosts() ? getHostName(request) : "", path);
    }

    private String getHostName(Request request) {
        if (connector.getUseIPVHosts()) {
            // Tomcat's adapter makes the same call next, and the connection caches the result.
            if (request.localName().isNull()) {
                request.action(ActionCode.REQ_LOCAL_NAME_ATTRIBUTE, null);
            }
            return copyText(request.localName());
        }
        String proxyName = connector.getProxyName();
        return proxyName != null ? proxyName : copyText(request.serverName());
    }

    // MessageBytes.toString changes the receiver's type in some Tomcat releases.
    private static String copyText(MessageBytes text) {
        return switch (text.getType()) {
            case MessageBytes.T_STR -> text.getString();
            case MessageBytes.T_CHARS -> {
                CharChunk chars = text.getCharChunk();
                yield new String(chars.getBuffer(), chars.getStart(), chars.getLength());
            }
            case MessageBytes.T_BYTES -> {
                ByteChunk bytes = text.getByteChunk();
                yield new String(bytes.getBuffer(), bytes.getStart(), bytes.getLength(), StandardCharsets.ISO_8859_1);
            }
            default -> "";
        };
    }

    private static HttpMethod getMethod(MessageBytes token) {
        if (token.getType() == MessageBytes.T_STR) {
            return HttpMethod.fromToken(token.getString());
        }
        for (HttpMethod method : METHODS) {
            if (token.equals(method.name())) {
                return method;
            }
        }
        return HttpMethod.OTHER;
    }
}
