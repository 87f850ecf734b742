/** Clock, logging and message formatting. */
@NullMarked
package io.surgepool.internal.util;

import org.jspecify.annotations.NullMarked;
