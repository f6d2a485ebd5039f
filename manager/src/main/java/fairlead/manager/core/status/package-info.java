/** TODO */
@NullMarked
package fairlead.manager.core.status;

import org.jspecify.annotations.NullMarked;
