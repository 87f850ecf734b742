/** Pools on their own, with no server around them. */
@NullMarked
package io.surgepool.bench.dispatch;

import org.jspecify.annotations.NullMarked;
