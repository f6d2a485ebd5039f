/** TODO */
@NullMarked
package fairlead.manager.scheduler.flavors;

import org.jspecify.annotations.NullMarked;
