/**
 * The leader's state for single workloads. {@link fairlead.manager.core.workloads.WorkloadReconciler} gathers a
 * workload's input, asks the lifecycle for the next step, and turns that step into effects.
 */
@NullMarked
package fairlead.manager.core.workloads;

import org.jspecify.annotations.NullMarked;
