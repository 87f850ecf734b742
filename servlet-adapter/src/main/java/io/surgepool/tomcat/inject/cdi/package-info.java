/**
 * The classes that link against CDI. An application's class loader may define this package alone, so it uses only what
 * is public in the others.
 *
 * <p>No type here may extend another one here. Tomcat looks up supertypes while it scans its lib directory, before the
 * package is mounted in the application, and remembers that the application did not have them.
 */
@NullMarked
package io.surgepool.tomcat.inject.cdi;

import org.jspecify.annotations.NullMarked;
