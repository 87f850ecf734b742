package io.surgepool.tomcat.internal.support;

import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.Service;

/** Traverses Tomcat's container tree. */
public final class Containers {
    private Containers() {}

    /** Returns the applications of every Host of {@code service}. */
    public static Stream<Context> findContexts(Service service) {
        return Stream.ofNullable(service.getContainer())
                .flatMap(engine -> Arrays.stream(engine.findChildren()))
                .flatMap(host -> Arrays.stream(host.findChildren()))
                .map(Context.class::cast);
    }
}
