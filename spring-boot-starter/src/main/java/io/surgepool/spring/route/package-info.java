/** Gives the route resolver the patterns that Spring MVC and WebFlux have registered. */
@NullMarked
package io.surgepool.spring.route;

import org.jspecify.annotations.NullMarked;
