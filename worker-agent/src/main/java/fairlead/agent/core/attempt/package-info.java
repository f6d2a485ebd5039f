/** TODO */
@NullMarked
package fairlead.agent.core.attempt;

import org.jspecify.annotations.NullMarked;
