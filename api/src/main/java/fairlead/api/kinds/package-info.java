/** How a kind of job is described, and how its pod sets are read. */
@NullMarked
package fairlead.api.kinds;

import org.jspecify.annotations.NullMarked;
