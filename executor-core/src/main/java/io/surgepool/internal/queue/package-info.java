/** The lock-free FIFO, and blocking waits on it. */
@NullMarked
package io.surgepool.internal.queue;

import org.jspecify.annotations.NullMarked;
