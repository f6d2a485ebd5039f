/** What the manager and the agent share as processes: flags, start and stop, health and the clock. */
@NullMarked
package fairlead.runtime.process;

import org.jspecify.annotations.NullMarked;
