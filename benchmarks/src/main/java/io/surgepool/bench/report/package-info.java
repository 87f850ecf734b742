/** Tables, charts and verdicts. */
@NullMarked
package io.surgepool.bench.report;

import org.jspecify.annotations.NullMarked;
