package io.surgepool.tomcat.internal.coyote;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.catalina.util.ServerInfo;
import org.apache.juli.logging.LogFactory;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;

/**
 * The one list of Tomcat's classes, fields and methods that Surgepool reaches by reflection. If a Tomcat release lacks
 * one, its {@link Feature} is off and the server still starts. Call {@link #get}, {@link #set} and {@link #invoke} only
 * while that feature is available.
 */
public enum TomcatMember {
    SOCKET_TASK_SOCKET(Feature.DISPATCH, Kind.FIELD, "org.apache.tomcat.util.net.SocketProcessorBase", "socketWrapper"),
    // Public, but its return type differs between Tomcat 10.1 and 11.
    SOCKET_LOCK(Feature.DISPATCH, Kind.METHOD, "org.apache.tomcat.util.net.SocketWrapperBase", "getLock"),
    IO_OPERATION_SOCKET(
            Feature.DISPATCH, Kind.FIELD, "org.apache.tomcat.util.net.SocketWrapperBase$OperationState", "this$0"),
    STREAM_TASK_PROCESSOR(Feature.DISPATCH, Kind.FIELD, "org.apache.coyote.http2.StreamRunnable", "processor"),
    PROCESSOR_SOCKET(Feature.DISPATCH, Kind.FIELD, "org.apache.coyote.AbstractProcessor", "socketWrapper"),
    REQUEST_PROCESSOR(Feature.ADMISSION, Kind.FIELD, "org.apache.coyote.Request", "hook"),
    HTTP11_KEEP_ALIVE(Feature.ADMISSION, Kind.FIELD, "org.apache.coyote.http11.Http11Processor", "keepAlive"),
    HTTP11_END_REQUEST(Feature.ADMISSION, Kind.METHOD, "org.apache.coyote.http11.Http11Processor", "endRequest"),
    STREAM_HANDLER(Feature.HTTP2_UPLOADS, Kind.FIELD, "org.apache.coyote.http2.StreamProcessor", "handler"),
    HTTP2_PROTOCOL(Feature.HTTP2_UPLOADS, Kind.FIELD, "org.apache.coyote.http2.Http2UpgradeHandler", "protocol"),
    HTTP2_OVERHEAD_COUNT(
            Feature.HTTP2_UPLOADS, Kind.FIELD, "org.apache.coyote.http2.Http2UpgradeHandler", "overheadCount"),
    HTTP2_WINDOW_UPDATE(
            Feature.HTTP2_UPLOADS, Kind.METHOD, "org.apache.coyote.http2.Http2UpgradeHandler", "writeWindowUpdate"),
    // Public, but added in Tomcat 10.1.14.
    HTTP2_RESET_FACTOR(
            Feature.HTTP2_RESET_REFUND, Kind.METHOD, "org.apache.coyote.http2.Http2Protocol", "getOverheadResetFactor"),
    PROTOCOL_ENDPOINT(Feature.DRAIN, Kind.FIELD, "org.apache.coyote.AbstractProtocol", "endpoint"),
    WAITING_PROCESSORS(Feature.DRAIN, Kind.FIELD, "org.apache.coyote.AbstractProtocol", "waitingProcessors"),
    ENDPOINT_BIND_STATE(Feature.DRAIN, Kind.FIELD, "org.apache.tomcat.util.net.AbstractEndpoint", "bindState"),
    ENDPOINT_INTERNAL_EXECUTOR(
            Feature.CONNECTOR_ATTRIBUTES,
            Kind.FIELD,
            "org.apache.tomcat.util.net.AbstractEndpoint",
            "internalExecutor");

    /** What is off if a member is missing. */
    public enum Feature {
        DISPATCH("overflow threads and request admission (isolation, limits, 503 responses)"),
        ADMISSION("request admission (isolation, limits, 503 responses)"),
        HTTP2_UPLOADS("protection of running HTTP/2 uploads from waiting and rejected ones"),
        HTTP2_RESET_REFUND("the refund of HTTP/2 overhead for rejected uploads"),
        DRAIN("closing the port and waiting for async requests and downloads during a drain"),
        CONNECTOR_ATTRIBUTES("reading and writing a Spring Boot connector's thread attributes, such as maxThreads");

        private final String description;

        Feature(String description) {
            this.description = description;
        }

        public boolean isAvailable() {
            return !Missing.FEATURES.contains(this);
        }
    }

    /** Whether a member is a field or a method. No listed method is overloaded. */
    public enum Kind {
        FIELD,
        METHOD
    }

    private static final class Missing {
        static final List<TomcatMember> MEMBERS =
                Arrays.stream(values()).filter(each -> each.member == null).toList();
        static final Set<Feature> FEATURES = MEMBERS.stream()
                .map(each -> each.feature)
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(Feature.class)));
    }

    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private final Feature feature;
    private final Kind kind;
    private final String className;
    private final String memberName;

    @SuppressWarnings("ImmutableEnumChecker") // Made accessible once, in the constructor.
    private final @Nullable Member member;

    TomcatMember(Feature feature, Kind kind, String className, String memberName) {
        this.feature = feature;
        this.kind = kind;
        this.className = className;
        this.memberName = memberName;
        this.member = findMember(kind, className, memberName);
    }

    private static @Nullable Member findMember(Kind kind, String className, String memberName) {
        try {
            Class<?> owner = Class.forName(className, false, SocketWrapperBase.class.getClassLoader());
            Member[] members = kind == Kind.FIELD ? owner.getDeclaredFields() : owner.getDeclaredMethods();
            return Arrays.stream(members)
                    .filter(each -> each.getName().equals(memberName) && ((AccessibleObject) each).trySetAccessible())
                    .findFirst()
                    .orElse(null);
        } catch (ClassNotFoundException | LinkageError _) {
            return null;
        }
    }

    /** Logs one warning for the JVM that names the missing members and the features that are off. */
    public static void warnAboutMissingMembers() {
        if (!Missing.MEMBERS.isEmpty() && WARNED.compareAndSet(false, true)) {
            LogFactory.getLog(TomcatMember.class)
                    .warn(ServerInfo.getServerInfo() + " lacks "
                            + Missing.MEMBERS.stream()
                                    .map(TomcatMember::toString)
                                    .collect(Collectors.joining(", "))
                            + ". Surgepool runs without "
                            + Missing.FEATURES.stream()
                                    .map(each -> each.description)
                                    .collect(Collectors.joining("; ")));
        }
    }

    public Kind getKind() {
        return kind;
    }

    /** Returns the binary name of the declaring class. */
    public String getClassName() {
        return className;
    }

    public String getMemberName() {
        return memberName;
    }

    /** Returns whether {@code object} has this member. False if the member is missing. */
    boolean isDeclaredBy(@Nullable Object object) {
        return member != null && member.getDeclaringClass().isInstance(object);
    }

    /** Returns whether {@code object} has the type of this field. False if the member is missing. */
    boolean isFieldValue(@Nullable Object object) {
        return member instanceof Field field && field.getType().isInstance(object);
    }

    @Nullable
    Object get(Object target) {
        try {
            return ((Field) Objects.requireNonNull(member)).get(target);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot read " + this, e);
        }
    }

    <T> T getNonNull(Object target, Class<T> type) {
        return type.cast(Objects.requireNonNull(get(target), memberName));
    }

    void set(Object target, Object value) {
        try {
            ((Field) Objects.requireNonNull(member)).set(target, value);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot write " + this, e);
        }
    }

    /** Calls the method. An {@link IOException} that it throws is wrapped in {@link UncheckedIOException}. */
    Object invoke(Object target, @Nullable Object... arguments) {
        try {
            return ((Method) Objects.requireNonNull(member)).invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof IOException cause
                    ? new UncheckedIOException(cause)
                    : new IllegalStateException("Cannot call " + this, e);
        }
    }

    @Override
    public String toString() {
        return className + "." + memberName;
    }
}
