/** Kueue's older version, served for existing manifests. It exists for its schema alone: objects are converted as trees. */
@NullMarked
package fairlead.api.kueue.v1beta1;

import org.jspecify.annotations.NullMarked;
