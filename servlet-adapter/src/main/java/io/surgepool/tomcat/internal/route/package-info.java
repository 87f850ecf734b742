/** Resolves a Coyote request to its route before Tomcat has mapped it. */
@NullMarked
package io.surgepool.tomcat.internal.route;

import org.jspecify.annotations.NullMarked;
