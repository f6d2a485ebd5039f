/** TODO */
@NullMarked
package fairlead.manager.scheduler.snapshot;

import org.jspecify.annotations.NullMarked;
