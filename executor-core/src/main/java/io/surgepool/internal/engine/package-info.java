/** Constructs, reconfigures and shuts down a pool, and runs its timer. */
@NullMarked
package io.surgepool.internal.engine;

import org.jspecify.annotations.NullMarked;
