/** The pool as part of Tomcat: the elements of server.xml, and the call for embedded use. */
@NullMarked
package io.surgepool.tomcat;

import org.jspecify.annotations.NullMarked;
