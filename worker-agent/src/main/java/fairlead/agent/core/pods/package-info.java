/** TODO */
@NullMarked
package fairlead.agent.core.pods;

import org.jspecify.annotations.NullMarked;
