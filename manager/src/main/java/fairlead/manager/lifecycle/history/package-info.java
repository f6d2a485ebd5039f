/** The milestones in a workload's life, for the log and the metrics. */
@NullMarked
package fairlead.manager.lifecycle.history;

import org.jspecify.annotations.NullMarked;
