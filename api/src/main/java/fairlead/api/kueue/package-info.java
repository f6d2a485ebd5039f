/** The specs and statuses of Kueue's kinds in the stored version, v1beta2. The CRDs are generated from these records. */
@NullMarked
package fairlead.api.kueue;

import org.jspecify.annotations.NullMarked;
