/** Throughput and cost over HTTP. */
@NullMarked
package io.surgepool.bench.http;

import org.jspecify.annotations.NullMarked;
