/** Finds or fetches etcd and the Kubernetes programs. */
@NullMarked
package fairlead.e2e.programs;

import org.jspecify.annotations.NullMarked;
