/** TODO */
@NullMarked
package fairlead.manager.core.workers;

import org.jspecify.annotations.NullMarked;
