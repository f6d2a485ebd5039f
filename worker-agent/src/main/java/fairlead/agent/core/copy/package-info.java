/** TODO */
@NullMarked
package fairlead.agent.core.copy;

import org.jspecify.annotations.NullMarked;
