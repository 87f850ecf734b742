/**
 * Gives web applications the pools of server.xml, through CDI, a {@code Provider} or JNDI.
 *
 * <p>A WAR may hold a second copy of these classes. Only the server's copy has state, which {@link
 * io.surgepool.tomcat.inject.Applications} keeps. Every entry point reaches it through {@link
 * io.surgepool.tomcat.inject.ExecutorDirectory}, and only JDK and Tomcat types pass between the two.
 */
@NullMarked
package io.surgepool.tomcat.inject;

import org.jspecify.annotations.NullMarked;
