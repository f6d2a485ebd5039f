/** Kubernetes objects and requests as plain values. */
@NullMarked
package fairlead.api.kube;

import org.jspecify.annotations.NullMarked;
