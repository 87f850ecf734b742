/** Presents a pool to a connector as Tomcat's own executor. Not for applications. */
@NullMarked
package io.surgepool.spring.internal;

import org.jspecify.annotations.NullMarked;
