/** ResourceFlavor and Topology, which describe nodes. */
@NullMarked
package fairlead.api.kueue.flavor;

import org.jspecify.annotations.NullMarked;
