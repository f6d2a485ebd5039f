/** Quota as Kueue counts it: the trees of cohorts and ClusterQueues, what is in use, borrowing and fair shares. */
@NullMarked
package fairlead.manager.scheduler.quota;

import org.jspecify.annotations.NullMarked;
