package io.surgepool.tomcat.internal.coyote;

import static io.surgepool.tomcat.internal.coyote.TomcatMember.ENDPOINT_BIND_STATE;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.PROCESSOR_SOCKET;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.PROTOCOL_ENDPOINT;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.WAITING_PROCESSORS;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProcessor;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.net.AbstractEndpoint;
import org.apache.tomcat.util.net.Nio2Endpoint;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/** Access to a connector's endpoint. Without its {@link TomcatMember.Feature} each method does nothing. */
public final class Endpoints {
    private Endpoints() {}

    /**
     * Closes the port, sends GOAWAY on HTTP/2 connections, and disables keep-alive for later requests. Unlike
     * {@code pause}, it lets received requests run. The connector binds the port again when it is restarted.
     */
    public static void stopAccepting(Connector connector) {
        findProtocol(connector).filter(_ -> connector.getState().isAvailable()).ifPresent(protocol -> {
            // Tomcat does all this only for a port that was bound at the start, which is not the default.
            AbstractEndpoint<?, ?> endpoint = getEndpoint(protocol);
            Enum<?> bindState = ENDPOINT_BIND_STATE.getNonNull(endpoint, Enum.class);
            if (bindState.name().equals("BOUND_ON_INIT")) {
                Arrays.stream(bindState.getDeclaringClass().getEnumConstants())
                        .filter(state -> state.name().equals("BOUND_ON_START"))
                        .forEach(state -> ENDPOINT_BIND_STATE.set(endpoint, state));
            }
            // NIO2 logs errors and keeps trying to accept unless its acceptor has seen a pause.
            boolean pauseBriefly = endpoint instanceof Nio2Endpoint && !endpoint.isPaused();
            if (pauseBriefly) {
                endpoint.pause();
            }
            protocol.closeServerSocketGraceful();
            if (pauseBriefly) {
                endpoint.resume();
            }
        });
    }

    /**
     * Counts the async and suspended requests whose connection is open. A Context's {@code getInProgressAsyncCount}
     * would also count some whose client disconnected long ago.
     */
    public static long countAsyncRequests(Connector connector) {
        return findProtocol(connector).stream()
                .flatMap(protocol -> ((Set<?>) WAITING_PROCESSORS.getNonNull(protocol, Set.class)).stream())
                .filter(each -> each instanceof AbstractProcessor processor && processor.isAsync() && isOpen(processor))
                .count();
    }

    private static boolean isOpen(AbstractProcessor processor) {
        return !PROCESSOR_SOCKET.isDeclaredBy(processor)
                || (PROCESSOR_SOCKET.get(processor) instanceof SocketWrapperBase<?> socket && !socket.isClosed());
    }

    /** Counts the files that the poller is sending by sendfile, after their requests have left the pool. */
    public static long countFileDownloads(Connector connector) {
        return findProtocol(connector).stream()
                .flatMap(protocol -> getEndpoint(protocol).getConnections().stream())
                .filter(socket -> socket instanceof NioSocketWrapper nio && nio.getSendfileData() != null)
                .count();
    }

    /** Returns the endpoint, or null if {@link #markExecutorInternal} would not work on it. */
    public static @Nullable AbstractEndpoint<?, ?> findEndpoint(AbstractProtocol<?> protocol) {
        return PROTOCOL_ENDPOINT.isDeclaredBy(protocol) && TomcatMember.Feature.CONNECTOR_ATTRIBUTES.isAvailable()
                ? getEndpoint(protocol)
                : null;
    }

    /** Makes the endpoint report, resize and shut down its current executor as if it had created it. */
    public static void markExecutorInternal(AbstractEndpoint<?, ?> endpoint) {
        TomcatMember.ENDPOINT_INTERNAL_EXECUTOR.set(endpoint, true);
    }

    private static Optional<AbstractProtocol<?>> findProtocol(Connector connector) {
        return TomcatMember.Feature.DRAIN.isAvailable()
                        && connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol
                ? Optional.of(protocol)
                : Optional.empty();
    }

    private static AbstractEndpoint<?, ?> getEndpoint(AbstractProtocol<?> protocol) {
        return PROTOCOL_ENDPOINT.getNonNull(protocol, AbstractEndpoint.class);
    }
}
