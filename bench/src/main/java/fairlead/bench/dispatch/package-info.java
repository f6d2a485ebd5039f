/** {@code make bench}: the same jobs on the same kind of fleet, through Fairlead, a bare relay and Kueue. */
@NullMarked
package fairlead.bench.dispatch;

import org.jspecify.annotations.NullMarked;
