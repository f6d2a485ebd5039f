/** Assigns flavors to a workload's pod sets, and says what stands in the way when there are none. */
@NullMarked
package fairlead.manager.scheduler.flavors;

import org.jspecify.annotations.NullMarked;
