/** TODO */
@NullMarked
package fairlead.agent.core.missing;

import org.jspecify.annotations.NullMarked;
