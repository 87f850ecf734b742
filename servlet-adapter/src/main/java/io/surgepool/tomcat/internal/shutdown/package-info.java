/** The drain that precedes a stop. */
@NullMarked
package io.surgepool.tomcat.internal.shutdown;

import org.jspecify.annotations.NullMarked;
