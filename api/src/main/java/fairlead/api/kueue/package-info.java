/** Kueue's kinds in the stored version, v1beta2. The records know no client; the CRDs are generated from them. */
@NullMarked
package fairlead.api.kueue;

import org.jspecify.annotations.NullMarked;
