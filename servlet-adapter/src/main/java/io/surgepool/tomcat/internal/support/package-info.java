/** The service registry, container traversal and other helpers that several packages share. */
@NullMarked
package io.surgepool.tomcat.internal.support;

import org.jspecify.annotations.NullMarked;
