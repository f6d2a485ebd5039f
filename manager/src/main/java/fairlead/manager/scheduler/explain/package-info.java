/** TODO */
@NullMarked
package fairlead.manager.scheduler.explain;

import org.jspecify.annotations.NullMarked;
