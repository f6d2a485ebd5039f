/** What a workload asks of the scheduler, what it holds, and the scheduler's answers. */
@NullMarked
package fairlead.manager.scheduler.workload;

import org.jspecify.annotations.NullMarked;
