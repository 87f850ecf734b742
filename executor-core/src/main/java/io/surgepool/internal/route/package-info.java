/** Maps a method and a path to a bounded set of route keys. */
@NullMarked
package io.surgepool.internal.route;

import org.jspecify.annotations.NullMarked;
