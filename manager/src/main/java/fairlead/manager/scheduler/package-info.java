/**
 * The scheduler: snapshot, plan, commit.
 *
 * <ol>
 *   <li>{@link fairlead.manager.scheduler.Scheduler} keeps the latest immutable snapshot.
 *   <li>{@link fairlead.manager.scheduler.SchedulingCycle} plans on one snapshot, on any thread. For each workload the
 *       {@code placement.Planner} has the {@code flavors.FlavorAssigner} assign flavors, and the
 *       {@code preemption.Preemptor} choose victims.
 *   <li>{@link fairlead.manager.scheduler.Commit} checks each proposal against the latest snapshot, and applies it.
 * </ol>
 */
@NullMarked
package fairlead.manager.scheduler;

import org.jspecify.annotations.NullMarked;
