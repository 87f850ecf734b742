/** Statistics, logs, JFR events and thread reports. Nothing here changes the pool. */
@NullMarked
package io.surgepool.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
