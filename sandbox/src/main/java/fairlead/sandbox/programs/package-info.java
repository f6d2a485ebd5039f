/** Finds or fetches etcd and the Kubernetes programs. */
@NullMarked
package fairlead.sandbox.programs;

import org.jspecify.annotations.NullMarked;
