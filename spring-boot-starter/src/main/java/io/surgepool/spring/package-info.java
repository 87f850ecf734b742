/** Auto-configuration that runs the embedded Tomcat of Spring Boot 3.5 or 4 on Surgepool. */
@NullMarked
package io.surgepool.spring;

import org.jspecify.annotations.NullMarked;
