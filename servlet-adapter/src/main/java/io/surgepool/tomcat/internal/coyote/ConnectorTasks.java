package io.surgepool.tomcat.internal.coyote;

import static io.surgepool.tomcat.internal.coyote.TomcatMember.IO_OPERATION_SOCKET;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.PROCESSOR_SOCKET;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.SOCKET_LOCK;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.SOCKET_TASK_SOCKET;
import static io.surgepool.tomcat.internal.coyote.TomcatMember.STREAM_TASK_PROCESSOR;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.apache.coyote.Processor;
import org.apache.coyote.UpgradeToken;
import org.apache.tomcat.util.net.SocketProcessorBase;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/** Reads the tasks that a connector submits. The result selects a thread, and never decides a 503. */
public final class ConnectorTasks {
    private static final boolean READABLE = TomcatMember.Feature.DISPATCH.isAvailable();

    /** Under NIO2, the JDK submits its own wrappers of Tomcat's completion handlers. */
    private static final String NIO2_PACKAGE = "sun.nio.ch.";

    private static final ClassValue<Boolean> SERVER_TASK_TYPES = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return Stream.of("org.apache.tomcat.", "org.apache.coyote.", "org.apache.catalina.", NIO2_PACKAGE)
                    .anyMatch(type.getName()::startsWith);
        }
    };

    private ConnectorTasks() {}

    /** Returns whether Tomcat created the task. Such a task must never be dropped. */
    public static boolean isServerTask(Runnable task) {
        return task instanceof SocketProcessorBase || SERVER_TASK_TYPES.get(task.getClass());
    }

    /** Returns whether the task is Tomcat's, and this Tomcat has the members that the other methods read. */
    public static boolean isReadable(Runnable task) {
        return READABLE && isServerTask(task);
    }

    private static boolean isIoOperation(Runnable task) {
        return IO_OPERATION_SOCKET.isDeclaredBy(task);
    }

    /** Returns whether the task only reads HTTP/2 frames or continues a write. The caller holds {@link #getLock}. */
    public static boolean isConnectionIo(Runnable task) {
        return isIoOperation(task)
                || (getEventSocket(task) instanceof SocketWrapperBase<?> socket
                        && socket.getCurrentProcessor() instanceof Processor processor
                        && processor.isUpgrade()
                        && isHttp2(processor.getUpgradeToken()));
    }

    /** Like {@link #isConnectionIo}, without the lock. With async I/O, only I/O operations read frames. */
    public static boolean mayBeConnectionIo(Runnable task) {
        return isIoOperation(task)
                || (getEventSocket(task) instanceof SocketWrapperBase<?> socket
                        && !socket.hasAsyncIO()
                        && !isNewRequest(task));
    }

    /**
     * Returns whether the task calls the application for a request that was admitted earlier: an async event, a
     * WebSocket frame or a callback. A socket has no processor while a thread processes it, so the result is exact only for a caller
     * that holds {@link #getLock}.
     */
    public static boolean isContinuation(Runnable task) {
        if (!(task instanceof SocketProcessorBase)
                && isApplicationCallback(task.getClass().getName())) {
            return true;
        }
        Object processor = STREAM_TASK_PROCESSOR.isDeclaredBy(task)
                ? STREAM_TASK_PROCESSOR.get(task)
                : getEventSocket(task) instanceof SocketWrapperBase<?> socket ? socket.getCurrentProcessor() : null;
        return processor instanceof Processor current
                && (current.isAsync() || (current.isUpgrade() && !isHttp2(current.getUpgradeToken())));
    }

    // Such as the task of AsyncContext.start, or the result of a WebSocket send.
    private static boolean isApplicationCallback(String className) {
        return className.startsWith("org.apache.catalina.") || className.startsWith("org.apache.tomcat.websocket.");
    }

    private static boolean isHttp2(UpgradeToken token) {
        return token.getHttpUpgradeHandler().getClass().getPackageName().equals("org.apache.coyote.http2");
    }

    /** Returns whether the task certainly begins a request, or the handshake or the headers before one. */
    public static boolean isNewRequest(Runnable task) {
        if (getEventSocket(task) instanceof SocketWrapperBase<?> socket) {
            return socket.getCurrentProcessor() instanceof Processor processor
                    ? !processor.isAsync() && !processor.isUpgrade()
                    : !getSocketLock(socket).isLocked();
        }
        return STREAM_TASK_PROCESSOR.isDeclaredBy(task) && !isContinuation(task);
    }

    /** Returns the lock that the task takes when it runs, if it is a socket's. */
    public static @Nullable Lock getLock(Runnable task) {
        return getEventSocket(task) instanceof SocketWrapperBase<?> socket ? getSocketLock(socket) : null;
    }

    /** Disposes of a task that will never run. Tomcat does not time out a socket whose task is gone. */
    public static void discard(Runnable task) {
        if (task.getClass().getName().startsWith("org.apache.tomcat.util.net.Nio2Endpoint$$Lambda")) {
            // The task by which a stopping NIO2 connector closes its connections.
            task.run();
        } else if (READABLE && findSocket(task) instanceof SocketWrapperBase<?> socket) {
            socket.close();
        }
    }

    static @Nullable Object findSocket(Runnable task) {
        if (STREAM_TASK_PROCESSOR.isDeclaredBy(task)) {
            return PROCESSOR_SOCKET.get(STREAM_TASK_PROCESSOR.getNonNull(task, Object.class));
        }
        return isIoOperation(task) ? IO_OPERATION_SOCKET.get(task) : getEventSocket(task);
    }

    static @Nullable Object getEventSocket(Runnable task) {
        return READABLE && task instanceof SocketProcessorBase ? SOCKET_TASK_SOCKET.get(task) : null;
    }

    static ReentrantLock getSocketLock(SocketWrapperBase<?> socket) {
        return (ReentrantLock) SOCKET_LOCK.invoke(socket);
    }
}
