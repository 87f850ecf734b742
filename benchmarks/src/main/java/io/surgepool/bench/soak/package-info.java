/** Long runs that check every task and every response. */
@NullMarked
package io.surgepool.bench.soak;

import org.jspecify.annotations.NullMarked;
