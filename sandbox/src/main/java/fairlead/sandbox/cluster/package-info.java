/** One real control plane on loopback, with simulated nodes and kubelet. */
@NullMarked
package fairlead.sandbox.cluster;

import org.jspecify.annotations.NullMarked;
