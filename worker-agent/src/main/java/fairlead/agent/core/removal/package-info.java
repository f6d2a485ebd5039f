/** TODO */
@NullMarked
package fairlead.agent.core.removal;

import org.jspecify.annotations.NullMarked;
