/** How a pod has ended, as its own status and its job's podFailurePolicy tell. */
@NullMarked
package fairlead.api.faults;

import org.jspecify.annotations.NullMarked;
