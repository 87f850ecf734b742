/** Sends each of Tomcat's tasks to a thread. */
@NullMarked
package io.surgepool.tomcat.internal.dispatch;

import org.jspecify.annotations.NullMarked;
