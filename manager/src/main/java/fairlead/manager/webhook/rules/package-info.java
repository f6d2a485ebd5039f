/** Pure rules that default and validate jobs, Workloads, and the objects that set up queues and workers. */
@NullMarked
package fairlead.manager.webhook.rules;

import org.jspecify.annotations.NullMarked;
