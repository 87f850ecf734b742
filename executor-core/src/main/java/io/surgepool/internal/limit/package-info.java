/** Pure policies, with time as a parameter. */
@NullMarked
package io.surgepool.internal.limit;

import org.jspecify.annotations.NullMarked;
