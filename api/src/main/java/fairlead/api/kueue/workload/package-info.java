/** The spec and the status of a Workload. */
@NullMarked
package fairlead.api.kueue.workload;

import org.jspecify.annotations.NullMarked;
