/** A ClusterQueue's settings as the scheduler needs them, and the workloads that wait in each queue. */
@NullMarked
package fairlead.manager.scheduler.queue;

import org.jspecify.annotations.NullMarked;
