/** TODO */
@NullMarked
package fairlead.manager.scheduler.workload;

import org.jspecify.annotations.NullMarked;
