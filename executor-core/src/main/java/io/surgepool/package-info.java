/** The pool. Start at {@link io.surgepool.SurgeExecutor}. */
@NullMarked
package io.surgepool;

import org.jspecify.annotations.NullMarked;
