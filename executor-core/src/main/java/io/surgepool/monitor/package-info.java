/** Immutable snapshots of what a pool is doing. */
@NullMarked
package io.surgepool.monitor;

import org.jspecify.annotations.NullMarked;
