/** {@code make bench-scheduler}: the scheduler alone, without JSON or I/O. */
@NullMarked
package fairlead.bench.scheduler;

import org.jspecify.annotations.NullMarked;
