/** {@code make bench-scale}: a real manager and hub under a simulated fleet and a long queue. The JMH benchmark shares the fleet and the jobs. */
@NullMarked
package fairlead.bench.scale;

import org.jspecify.annotations.NullMarked;
