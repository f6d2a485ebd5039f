/** Removes an attempt, and proves that nothing of it can still run. */
@NullMarked
package fairlead.agent.core.removal;

import org.jspecify.annotations.NullMarked;
