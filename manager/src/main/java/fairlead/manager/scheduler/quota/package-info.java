/** TODO */
@NullMarked
package fairlead.manager.scheduler.quota;

import org.jspecify.annotations.NullMarked;
