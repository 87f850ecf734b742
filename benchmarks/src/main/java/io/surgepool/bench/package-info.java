/** The benchmark command, and what its suites share. */
@NullMarked
package io.surgepool.bench;

import org.jspecify.annotations.NullMarked;
