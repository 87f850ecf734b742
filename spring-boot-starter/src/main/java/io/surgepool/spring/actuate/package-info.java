/** The Actuator endpoint, the health check and the observation of rejected requests. */
@NullMarked
package io.surgepool.spring.actuate;

import org.jspecify.annotations.NullMarked;
