/** Words for users: why a workload waits, and what each cluster would say of it. Pure functions of a snapshot. */
@NullMarked
package fairlead.manager.scheduler.explain;

import org.jspecify.annotations.NullMarked;
