/** Permits and waiting requests. Nothing here starts a thread or reads a clock. */
@NullMarked
package io.surgepool.internal.admission;

import org.jspecify.annotations.NullMarked;
