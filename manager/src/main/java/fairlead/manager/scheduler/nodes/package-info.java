/** TODO */
@NullMarked
package fairlead.manager.scheduler.nodes;

import org.jspecify.annotations.NullMarked;
