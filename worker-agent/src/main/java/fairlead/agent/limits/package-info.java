/** The agent's timeouts and thresholds. */
@NullMarked
package fairlead.agent.limits;

import org.jspecify.annotations.NullMarked;
