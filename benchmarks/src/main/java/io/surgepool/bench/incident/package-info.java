/** Hung routes, bottlenecks and overload, on real sockets. */
@NullMarked
package io.surgepool.bench.incident;

import org.jspecify.annotations.NullMarked;
