/** Nodes, and the rules by which a pod may run on one. */
@NullMarked
package fairlead.api.nodes;

import org.jspecify.annotations.NullMarked;
