/** Stock Tomcat's executor and Surgepool, side by side under the same load. */
@NullMarked
package io.surgepool.demo;

import org.jspecify.annotations.NullMarked;
