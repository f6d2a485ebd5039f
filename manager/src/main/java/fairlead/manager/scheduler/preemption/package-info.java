/**
 * Chooses the victims whose eviction gives a workload both quota and room. Kueue's rules say who may be evicted, and the
 * nodes decide among those. Start at {@link fairlead.manager.scheduler.preemption.Preemptor}.
 */
@NullMarked
package fairlead.manager.scheduler.preemption;

import org.jspecify.annotations.NullMarked;
