/** Pure rules for edits of a Workload. */
@NullMarked
package fairlead.manager.webhook.workloads;

import org.jspecify.annotations.NullMarked;
