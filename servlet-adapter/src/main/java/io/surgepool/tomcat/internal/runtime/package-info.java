/** Assembles and stops the parts of one running pool or partition. */
@NullMarked
package io.surgepool.tomcat.internal.runtime;

import org.jspecify.annotations.NullMarked;
