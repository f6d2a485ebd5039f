/** The specs and statuses of Kueue's kinds in v1beta2, from which the CRDs are generated, and conversion to v1beta1. */
@NullMarked
package fairlead.api.kueue;

import org.jspecify.annotations.NullMarked;
