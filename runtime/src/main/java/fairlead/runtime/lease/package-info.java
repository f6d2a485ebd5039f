/** Leader election on Leases, which also fences the leader's writes. */
@NullMarked
package fairlead.runtime.lease;

import org.jspecify.annotations.NullMarked;
