/** Workload and WorkloadPriorityClass. */
@NullMarked
package fairlead.api.kueue.workload;

import org.jspecify.annotations.NullMarked;
