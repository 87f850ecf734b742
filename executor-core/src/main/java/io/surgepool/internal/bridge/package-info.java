/** What a server adapter needs from a pool beyond the public API. */
@NullMarked
package io.surgepool.internal.bridge;

import org.jspecify.annotations.NullMarked;
