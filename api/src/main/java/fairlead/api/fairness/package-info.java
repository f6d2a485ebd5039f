/** How the manager and the agent share their queues and requests between namespaces. */
@NullMarked
package fairlead.api.fairness;

import org.jspecify.annotations.NullMarked;
