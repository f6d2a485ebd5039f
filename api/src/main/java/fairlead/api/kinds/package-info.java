/** How a kind of job is described, how its pod sets are read, and the checks that the webhook and the core share. */
@NullMarked
package fairlead.api.kinds;

import org.jspecify.annotations.NullMarked;
