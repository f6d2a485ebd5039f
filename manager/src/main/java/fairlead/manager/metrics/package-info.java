/** Counts what the core reports, for Prometheus. */
@NullMarked
package fairlead.manager.metrics;

import org.jspecify.annotations.NullMarked;
