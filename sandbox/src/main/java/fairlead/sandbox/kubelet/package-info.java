/** Simulated nodes, their kubelet and their autoscaler. Pods change state as their annotations say, and no container runs. */
@NullMarked
package fairlead.sandbox.kubelet;

import org.jspecify.annotations.NullMarked;
