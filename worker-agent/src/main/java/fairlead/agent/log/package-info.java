/** How the manager and the agent write their logs. */
@NullMarked
package fairlead.agent.log;

import org.jspecify.annotations.NullMarked;
