/** TODO */
@NullMarked
package fairlead.runtime.lease;

import org.jspecify.annotations.NullMarked;
