/** TODO */
@NullMarked
package fairlead.api.kinds.copy;

import org.jspecify.annotations.NullMarked;
