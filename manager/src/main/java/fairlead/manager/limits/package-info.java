/** The manager's timeouts and thresholds. Only cache sizes, and values that others fix, stand beside their code. */
@NullMarked
package fairlead.manager.limits;

import org.jspecify.annotations.NullMarked;
