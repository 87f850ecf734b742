/** Admits, suspends, resumes or rejects a request whose headers are parsed. */
@NullMarked
package io.surgepool.tomcat.internal.request;

import org.jspecify.annotations.NullMarked;
