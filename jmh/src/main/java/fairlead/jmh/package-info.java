/** {@code make bench-scheduler}: the scheduler alone, without JSON or I/O. */
@NullMarked
package fairlead.jmh;

import org.jspecify.annotations.NullMarked;
