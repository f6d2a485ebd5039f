/** TODO */
@NullMarked
package fairlead.manager.scheduler.preemption;

import org.jspecify.annotations.NullMarked;
