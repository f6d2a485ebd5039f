/** What is known of the worker as a whole: free room, namespaces, its owner's limits and the agent's rights. */
@NullMarked
package fairlead.agent.core.cluster;

import org.jspecify.annotations.NullMarked;
