/** Kueue's API group. The subpackages hold its kinds in the stored version, v1beta2, from which the CRDs are generated. */
@NullMarked
package fairlead.api.kueue;

import org.jspecify.annotations.NullMarked;
