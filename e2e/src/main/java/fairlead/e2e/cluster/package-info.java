/** One real control plane on loopback, with simulated nodes and kubelet. */
@NullMarked
package fairlead.e2e.cluster;

import org.jspecify.annotations.NullMarked;
