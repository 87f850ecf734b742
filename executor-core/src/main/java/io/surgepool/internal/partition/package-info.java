/** Divides the threads among queues, and expires tasks. */
@NullMarked
package io.surgepool.internal.partition;

import org.jspecify.annotations.NullMarked;
