/** The read-only status page, and the same data as JSON. */
@NullMarked
package io.surgepool.tomcat.status;

import org.jspecify.annotations.NullMarked;
