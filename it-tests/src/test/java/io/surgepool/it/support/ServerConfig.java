package io.surgepool.it.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Names the server.xml of an Arquillian test class. Arquillian talks to the first connector. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface ServerConfig {
    /** A class path resource, as {@link Class#getResource} finds it from the test class. */
    String value();
}
