/** Starts, wakes, parks and retires threads, and runs tasks. */
@NullMarked
package io.surgepool.internal.worker;

import org.jspecify.annotations.NullMarked;
