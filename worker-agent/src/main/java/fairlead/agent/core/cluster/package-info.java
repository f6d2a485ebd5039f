/** TODO */
@NullMarked
package fairlead.agent.core.cluster;

import org.jspecify.annotations.NullMarked;
