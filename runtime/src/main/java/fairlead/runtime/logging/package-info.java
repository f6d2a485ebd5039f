/** How the manager and the agent write their logs. */
@NullMarked
package fairlead.runtime.logging;

import org.jspecify.annotations.NullMarked;
