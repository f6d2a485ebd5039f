/** Whether and where pods fit on a cluster's nodes: resources, selectors, taints, anti-affinity and topology. */
@NullMarked
package fairlead.manager.scheduler.nodes;

import org.jspecify.annotations.NullMarked;
