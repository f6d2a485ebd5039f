/** Resource arithmetic that never wraps around. */
@NullMarked
package fairlead.api.resources;

import org.jspecify.annotations.NullMarked;
