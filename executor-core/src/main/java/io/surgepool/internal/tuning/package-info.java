/** Hints on spinning and wake-ups. */
@NullMarked
package io.surgepool.internal.tuning;

import org.jspecify.annotations.NullMarked;
