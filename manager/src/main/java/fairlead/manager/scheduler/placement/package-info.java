/**
 * Plans for one workload on a snapshot: flavors, cluster and victims together. Start at
 * {@link fairlead.manager.scheduler.placement.Planner}. The prechecks only spare a cycle the plans that would fail.
 */
@NullMarked
package fairlead.manager.scheduler.placement;

import org.jspecify.annotations.NullMarked;
