/** All reflection on Tomcat's internals, and all matching of its class names. */
@NullMarked
package io.surgepool.tomcat.internal.coyote;

import org.jspecify.annotations.NullMarked;
