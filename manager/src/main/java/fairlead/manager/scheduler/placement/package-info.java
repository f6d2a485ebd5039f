/** TODO */
@NullMarked
package fairlead.manager.scheduler.placement;

import org.jspecify.annotations.NullMarked;
