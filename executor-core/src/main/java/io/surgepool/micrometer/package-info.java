/** Micrometer meters for pools and partitions. Only this package needs Micrometer on the class path. */
@NullMarked
package io.surgepool.micrometer;

import org.jspecify.annotations.NullMarked;
