/** Every setting, defined once, and immutable sets of values for them. */
@NullMarked
package io.surgepool.config;

import org.jspecify.annotations.NullMarked;
