/** The classes of surgepool.war, which serves the status page and Prometheus metrics in a standalone Tomcat. */
@NullMarked
package io.surgepool.webapp;

import org.jspecify.annotations.NullMarked;
