/** TODO */
@NullMarked
package fairlead.manager.scheduler.queue;

import org.jspecify.annotations.NullMarked;
