/** The Tomcat under test, and a client that loads it at a set rate. */
@NullMarked
package io.surgepool.bench.server;

import org.jspecify.annotations.NullMarked;
