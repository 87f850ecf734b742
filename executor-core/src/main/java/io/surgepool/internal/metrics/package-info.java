/** Counters and histograms. */
@NullMarked
package io.surgepool.internal.metrics;

import org.jspecify.annotations.NullMarked;
